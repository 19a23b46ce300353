"""The participant page's own wording, by the names under which a study can reword it.

The browser fills in `{name}`. A message's heading is under its name followed by `_title`, and a refusal is
under its code. The catalogues in experiments/locale translate these texts, so change them there too.
"""

import re

from analysis.errors import fault_message, suggestion
from analysis.pydantic_faults import Fault, InvalidDeclaration

LONGEST = 1000
WORDS = {
    # Arriving
    "loading": "Loading. If nothing happens, reload the page. It needs JavaScript and a recent browser.",
    "welcome": "Thank you for your interest in this study.",
    "start": "Start",
    "connecting_title": "Connecting",
    "connecting": "If this takes long, check your connection. This page keeps trying.",
    "busy_title": "Waiting for a place",
    "busy": "Every place is in use. Keep this page open: the study starts by itself if one comes free.",
    "full_title": "This study is full",
    "full": "It has all the participants it needs. Thank you for your interest.",
    "closed_title": "This study is not open",
    "closed": "It is not taking participants at the moment. Thank you for your interest.",
    "give_back": "Please give your place back on the site that sent you here.",
    "refused_title": "Sorry, we cannot go on",
    "no_id": "This link does not say who you are. Please use the one that you were given.",
    "no_invitation": "This study is by invitation. Ask the researcher for your own link.",
    "already_took_part": "You have already taken part in this study.",
    "took_earlier_study": (
        "You took part in a related study, so you cannot take this one. "
        "If you signed up on a recruiting site, please give your place back there."
    ),
    "wrong_device": "This study cannot be taken on this device. Please open its link on:",
    "device_desktop": "a laptop or desktop computer",
    "device_tablet": "a tablet",
    "device_phone": "a phone",
    "withdrawn": "You have been withdrawn from this study, and your answers have been erased.",
    "failed_title": "Something went wrong",
    "failed": "Please reload the page. You will carry on where you were.",
    # Steps
    "agree": "I agree to take part",
    "decline": "I do not agree",
    "confirm_decline_title": "Leave the study?",
    "confirm_decline": "If you do not agree, the study ends here.",
    "go_back": "Go back",
    "leave": "Yes, leave the study",
    "continue": "Continue",
    "break_title": "Time for a break",
    "break": "Rest for a moment, and continue when you are ready.",
    "progress": "Progress",
    "count": "{number} of {total}",
    "count_so_far": "Question {number}",
    "practice": "Practice {number} of {total}",
    "checking": "Checking your answer…",
    "right": "Correct",
    "wrong": "Not quite",
    "offline": "No connection. You can carry on: your answers will be sent when it is back.",
    "rejected": "Please answer this one again. {detail}",
    # Pictures, sound and timing
    "preparing_title": "Loading",
    "volume_title": "Check your sound",
    "volume": "Use headphones if you can. Press Play, and set a comfortable volume.",
    "play": "Play",
    "playing": "Playing…",
    "play_again": "Play again",
    "played": "Played",
    "playback_failed": "A picture, sound or video did not work on this device.",
    "try_again": "Try again",
    "go_on_without": "Go on without it",
    "too_slow": "Too slow",
    "picture": "Picture",
    "choice": "Choice {number}",
    # Tasks
    "blank": "blank",
    "blank_prompt": "Which fits the blank best?",
    "choice_prompt": "Choose one.",
    "triad_prompt": "Which is the odd one out?",
    "word_prompt": "Which word is missing? Type one word.",
    "word": "The missing word",
    "no_word": "Please type a word in the box. A guess is fine.",
    "reading_prompt": "Read the sentence, then continue.",
    "self_paced_prompt": "Press the key, or tap, to read on.",
    "next_chunk": "Next",
    "maze_prompt": "Choose the word that continues the sentence.",
    "memory_prompt": "Which word was in the previous sentence?",
    "rating": "Your rating",
    "slider": "Tap or click anywhere on the line.",
    "unrated": "Not rated yet",
    "rating_keys": "You can also press a key from 1 to {points}.",
    "rating_number": "You can also type a number from 1 to {points}, then press Enter.",
    "text_prompt": "Type your answer.",
    "too_short": "Please write at least {min} characters.",
    "select_prompt": "Choose all that apply.",
    "too_few": "Please choose at least {min}.",
    "too_many": "Please choose at most {max}.",
    "optional": "(optional)",
    "clear": "Clear choice",
    "required": "Please answer this question.",
    "not_number": "Please enter a number, such as 1200 or 2.5.",
    "not_whole": "Please enter a whole number.",
    "too_low": "Please enter {min} or more.",
    "too_high": "Please enter {max} or less.",
    "too_long": "Please use at most {most} characters.",
    # Endings
    "saving_title": "Saving your answers",
    "saving": "Please keep this page open. If your connection has dropped, we carry on when it is back.",
    "completed_title": "Thank you",
    "completed": "You have finished, and all your answers are saved.",
    "declined_title": "Thank you for considering it",
    "declined": "You have chosen not to take part.",
    "screened_out_title": "Thank you for your time",
    "screened_out": "This study is looking for a different group of people, so it ends here.",
    "returned_title": "You have left this study",
    "returned": "Your place was returned on the site that sent you here.",
    "no_room_title": "Your place has been taken",
    "no_room": (
        "You were away for a while, and the study has filled up since. There is nothing more to do. "
        "If you signed up on a recruiting site, please give your place back there."
    ),
    "code": "Your completion code",
    "copy": "Copy code",
    "copied": "Copied",
    "return": "Return to {hostname}",
    "another": "Take another set of questions",
    "new_start": "Start as a different person",
    "reconsider": "I have changed my mind",
    "redirecting": "Taking you back in a moment.",
    "may_close": "You can close this page.",
}


def placeholders(text: str) -> set[str]:
    return set(re.findall(r"\{\w+\}", text))


def check_wording(wording: dict[str, str]) -> None:
    faults = []
    for name, text in wording.items():
        if name not in WORDS:
            fault = fault_message(
                "the page has no text of this name. {hint}",
                code="no_such_wording",
                hint=suggestion(name, WORDS),
            )
        elif unknown := placeholders(text) - placeholders(WORDS[name]):
            fault = fault_message(
                "nothing fills {placeholder} here. The English is: {english}",
                code="unknown_placeholder",
                placeholder=min(unknown),
                english=WORDS[name],
            )
        elif not 0 < len(text.strip()) <= LONGEST:
            fault = fault_message(
                "write 1 to {longest:,} characters.", code="wording_length", longest=LONGEST
            )
        else:
            continue
        faults.append(Fault(("wording", name), fault))
    if faults:
        raise InvalidDeclaration(faults)
