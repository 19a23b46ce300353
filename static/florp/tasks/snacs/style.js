export const css = `
body:has(.snacs) { max-width: 58rem }
.snacs .around { max-height: 4.7em; margin: .9rem 0 0; overflow: auto; color: var(--quiet); font-size: .9rem }
.snacs .around.before { display: flex; flex-direction: column-reverse }
.snacs .around.after { max-height: 1.6em; margin-top: .4rem }
.snacs .words { display: flex; flex-wrap: wrap; align-items: start; gap: .1rem .15rem; margin-top: .5rem; padding: .7rem .7rem .3rem;
  border: 1px solid var(--line); border-radius: .75rem; background: var(--card) }
.snacs .word { display: grid; justify-items: center; min-height: 3.9rem; align-content: start; cursor: pointer }
.snacs .word b { padding: 0 .2rem; border-bottom: 3px solid transparent; border-radius: .3rem .3rem 0 0; font-size: 1.3rem; font-weight: 400 }
.snacs .word small { color: var(--quiet); font-size: .7rem; line-height: 1.3; unicode-bidi: isolate; direction: ltr }
.snacs .word .given { padding-inline: .2rem; color: var(--accent); font-weight: 600; font-size: .75rem; white-space: nowrap }
.snacs .target b { border-color: var(--accent); background: var(--tint) }
.snacs .current b { background: var(--accent); color: var(--on-accent) }
.snacs .desk { display: grid; grid-template-columns: minmax(0, 1fr) minmax(0, 1fr); gap: .4rem 1.25rem; margin-top: .9rem }
.snacs label { grid-column: 1 / -1; font-weight: 600 }
.snacs label .quiet { font-size: .85rem; font-weight: 400 }
.snacs input { width: 100%; padding: .45rem .7rem; border: 1px solid var(--edge); border-radius: .5rem; background: var(--card); color: inherit; font: inherit }
.snacs input:focus-visible { outline-width: 2px; outline-offset: 0 }
.snacs .problem { margin: .2rem 0; color: var(--wrong); font-size: .9rem }
.snacs ul { max-height: 17.5rem; margin: 0; padding: 0; overflow: auto; list-style: none }
.snacs li { display: flex; align-items: baseline; gap: .6rem; padding: .15rem .6rem; border-radius: .4rem; cursor: pointer }
.snacs li[aria-selected=true] { background: var(--tint); font-weight: 600 }
.snacs li[aria-disabled=true] { color: var(--quiet); font-style: italic }
.snacs li:has(small) span { flex: none }
.snacs li small { margin-inline-start: auto; color: var(--quiet); font-weight: 400 }
.snacs kbd { color: var(--quiet); font: .8rem monospace }
.snacs .meaning { min-height: 7rem; padding: .5rem .9rem; border-radius: .75rem; background: var(--card); font-size: .9rem }
.snacs .meaning p { margin: .2rem 0 }
.snacs .commands { display: flex; flex-wrap: wrap; gap: .35rem; margin-top: .6rem }
.snacs .commands button { min-height: 1.9rem; padding: .1rem .6rem; border-color: var(--line); border-radius: .5rem; font-size: .85rem }
.snacs .keys { margin: .6rem 0 0; color: var(--quiet); font-size: .8rem }
.answered .snacs .desk, .answered .snacs .around { display: none }
.answered .snacs .current b { background: var(--tint); color: inherit }
@media (max-width: 40rem) {
  .snacs .desk { grid-template-columns: minmax(0, 1fr) }
  .snacs .around.before { max-height: 3.1em }
  .snacs li { padding-block: .35rem }
}
@media (hover: none) { .snacs .keys { display: none } }`;
