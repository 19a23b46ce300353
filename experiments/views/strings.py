"""The participant page's own wording. `{name}` is filled in by the browser.

Each string has the context "participant", so that Django's catalogues do not translate a stray few.
"""

from django.utils.translation import pgettext


def strings_language() -> str:
    """The language that the strings are really in: English, until a catalogue translates them."""
    # Translators: the code of the language that you are translating into, such as "he".
    return pgettext("language of the participant page", "en")


def page_strings() -> dict[str, str]:
    """A message's heading is under its name followed by `_title`."""
    return {
        # Arriving
        "loading": pgettext(
            "participant",
            "Loading. If nothing happens, reload the page. It needs JavaScript and a recent browser.",
        ),
        "welcome": pgettext("participant", "Thank you for your interest in this study."),
        "start": pgettext("participant", "Start"),
        "connecting_title": pgettext("participant", "Connecting"),
        "connecting": pgettext(
            "participant", "If this takes long, check your connection. This page keeps trying."
        ),
        "busy_title": pgettext("participant", "Waiting for a place"),
        "busy": pgettext(
            "participant",
            "Every place is in use. Keep this page open: the study starts by itself if one comes free.",
        ),
        "full_title": pgettext("participant", "This study is full"),
        "full": pgettext("participant", "It has all the participants it needs. Thank you for your interest."),
        "closed_title": pgettext("participant", "This study is not open"),
        "closed": pgettext(
            "participant", "It is not taking participants at the moment. Thank you for your interest."
        ),
        "refused_title": pgettext("participant", "Sorry, we cannot go on"),
        "failed_title": pgettext("participant", "Something went wrong"),
        "failed": pgettext("participant", "Please reload the page. You will carry on where you were."),
        # Steps
        "agree": pgettext("participant", "I agree to take part"),
        "decline": pgettext("participant", "I do not agree"),
        "continue": pgettext("participant", "Continue"),
        "break_title": pgettext("participant", "Time for a break"),
        "break": pgettext("participant", "Rest for a moment, and continue when you are ready."),
        "progress": pgettext("participant", "Progress"),
        "count": pgettext("participant", "{number} of {total}"),
        "count_so_far": pgettext("participant", "Question {number}"),
        "practice": pgettext("participant", "Practice {number} of {total}"),
        "checking": pgettext("participant", "Checking your answer…"),
        "right": pgettext("participant", "Correct"),
        "wrong": pgettext("participant", "Not quite"),
        "offline": pgettext(
            "participant", "No connection. You can carry on: your answers will be sent when it is back."
        ),
        "rejected": pgettext("participant", "Please answer this one again. {detail}"),
        # Tasks
        "blank": pgettext("participant", "blank"),
        "blank_prompt": pgettext("participant", "Which fits the blank best?"),
        "choice_prompt": pgettext("participant", "Choose one."),
        "triad_prompt": pgettext("participant", "Which is the odd one out?"),
        "word_prompt": pgettext("participant", "Which word is missing? Type one word."),
        "word": pgettext("participant", "The missing word"),
        "no_word": pgettext("participant", "Please type a word in the box. A guess is fine."),
        "reading_prompt": pgettext("participant", "Read the sentence, then continue."),
        "memory_prompt": pgettext("participant", "Which word was in the previous sentence?"),
        "rating": pgettext("participant", "Your rating"),
        "slider": pgettext("participant", "Tap or click anywhere on the line."),
        "unrated": pgettext("participant", "Not rated yet"),
        "rating_keys": pgettext("participant", "You can also press a key from 1 to {points}."),
        "rating_number": pgettext(
            "participant", "You can also type a number from 1 to {points}, then press Enter."
        ),
        "optional": pgettext("participant", "(optional)"),
        "clear": pgettext("participant", "Clear choice"),
        "required": pgettext("participant", "Please answer this question."),
        "not_number": pgettext("participant", "Please enter a number, such as 1200 or 2.5."),
        "not_whole": pgettext("participant", "Please enter a whole number."),
        "too_low": pgettext("participant", "Please enter {min} or more."),
        "too_high": pgettext("participant", "Please enter {max} or less."),
        "too_long": pgettext("participant", "Please use at most {most} characters."),
        # Endings
        "saving_title": pgettext("participant", "Saving your answers"),
        "saving": pgettext(
            "participant",
            "Please keep this page open. If your connection has dropped, we carry on when it is back.",
        ),
        "completed_title": pgettext("participant", "Thank you"),
        "completed": pgettext("participant", "You have finished, and all your answers are saved."),
        "declined_title": pgettext("participant", "Thank you for considering it"),
        "declined": pgettext("participant", "You have chosen not to take part."),
        "screened_out_title": pgettext("participant", "Thank you for your time"),
        "screened_out": pgettext(
            "participant", "This study is looking for a different group of people, so it ends here."
        ),
        "returned_title": pgettext("participant", "You have left this study"),
        "returned": pgettext("participant", "Your place was returned on the site that sent you here."),
        "code": pgettext("participant", "Your completion code"),
        "copy": pgettext("participant", "Copy code"),
        "copied": pgettext("participant", "Copied"),
        "return": pgettext("participant", "Return to {hostname}"),
        "another": pgettext("participant", "Take another set of questions"),
        "redirecting": pgettext("participant", "Taking you back in a moment."),
        "may_close": pgettext("participant", "You can close this page."),
    }
