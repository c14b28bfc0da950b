"""From an upload to a shared link, in Chromium, by keyboard alone."""

import pytest
from playwright.sync_api import expect

from storage import users

pytestmark = pytest.mark.weights

CAPTIONS = "WEBVTT\n\n00:03.000 --> 00:05.000\nWelcome to the greenhouse.\n"
WORDS = "A slide headed Leaves, in dark green."


def test_upload_wait_play_edit_share_and_open_signed_out(site, visit, talk, tmp_path):
    with site.archive.database.write() as session:
        link = users.sign_in_link(session, users.add_user(session, "Rowan").id, site.url)
    rowan = visit()
    page, keys = rowan.page, rowan.page.keyboard

    page.goto(link)
    expect(page.get_by_role("button", name="Sign in as Rowan")).to_be_focused()
    rowan.check()
    rowan.submit()
    assert rowan.tab_to("Upload a recording") == [
        *("Skip to content", "Library", "Upload", "Memories", "Explore", "Find"),
        *("Sign out Rowan", "Upload a recording"),
    ]
    rowan.check()
    rowan.submit()

    (tmp_path / "talk.vtt").write_text(CAPTIONS)
    for field, path in (("Recording", talk), ("Captions", tmp_path / "talk.vtt")):
        rowan.tab_to(field)
        with page.expect_file_chooser() as chooser:
            keys.press("Space")
        chooser.value.set_files(path)
    assert rowan.tab_to("Upload and") == ["More options", "Upload and describe"]
    rowan.submit()
    expect(page.get_by_text("Uploaded. You may leave")).to_be_focused()

    expect(page.get_by_role("link", name="Open the player")).to_be_visible(timeout=240_000)
    rowan.until_heard("announced", "Ready. The link “Open the player” is under Status.")
    expect(page.get_by_text("Uploaded. You may leave")).to_be_focused()
    assert rowan.tab_to("Open the player") == ["Open the player"]
    rowan.submit()

    assert rowan.tab_to("Play$")[7:] == ["Listen", "Review", "Share", "Manage", "Position", "Play"]
    expect(page.get_by_text("Described automatically")).to_be_visible()
    expect(page.get_by_text("Welcome to the greenhouse.")).to_be_visible()
    keys.press("Space")
    rowan.until_heard("voice playing", "red scarf")
    rowan.until_heard("voice playing", "Slide: Leaves.")
    keys.press("Space")
    assert rowan.focus == "Play"
    assert not any("Leaves" in words or "scarf" in words for words in rowan.announced)
    assert rowan.tab_to("Go to") == [
        *("Back 10 s", "Forward 10 s", "What is on screen now", "Who is this"),
        *("Read the whole slide", "Previous slide", "Next slide", "Less detail", "More detail"),
        *("Skip description", "Captions", "Full screen"),
        *("Explore by touch", "Find an object", "Sightsay’s voice"),
        *("Speed, text size and keys", "Downloads", "Go to 0:00"),
    ]

    rowan.follow("Review")
    assert page.locator("article h2").all_inner_texts() == [
        *("Slide: Roots at 0:09", "Person: Ada Moss at 0:00", "Slide: Leaves at 0:05")
    ]
    rowan.tab_to("Delete the slide at 0:05")
    rowan.retype("Cue text", WORDS)
    assert rowan.tab_to("Listen") == [
        *("Starts at", "Save the cue at 0:05", "Approve the cue at 0:05"),
        "Listen to the cue at 0:05",
    ]
    keys.press("Enter")
    rowan.until("heard.some(event => event.what == 'voice playing')")
    keys.press("Shift+Tab")
    keys.press("Shift+Tab")
    rowan.submit()
    expect(page.locator("#done")).to_be_focused()
    assert rowan.focus == "Changed the cue at 0:05."
    assert rowan.tab_to("Cue text") == ["Undo Changed the cue at 0:05.", "Cue text"]
    expect(page.get_by_text("Narration up to date")).to_be_visible()
    rowan.check()

    rowan.follow("Share")
    rowan.follow("Make a link")
    field = page.get_by_label("Link", exact=True)
    expect(field).to_be_focused()
    expect(field).to_have_accessible_description(
        "Copy it now: it is shown only this once. This link works only on the machine that runs "
        "Sightsay. To reach others, start it with --host and --public-url."
    )
    rowan.check()
    address = field.input_value()

    guest = visit()
    guest.page.goto(address)
    assert guest.tab_to("Play$") == ["Skip to content", "Position", "Play"]
    guest.page.keyboard.press("Enter")
    guest.until_heard("voice playing", WORDS)
    guest.until("document.querySelector('#media').currentTime > 5.5")
    guest.page.keyboard.press("Enter")
    guest.check()
    assert guest.context.cookies() == []
    assert not any(request.headers.get("referer") for request in guest.requests)

    rowan.follow("Revoke")
    expect(page.get_by_text("The link is revoked.")).to_be_focused()
    assert guest.page.reload().status == 404
    expect(guest.page.get_by_text("This link opens nothing.")).to_be_focused()
    guest.check()
    for secret in (address, link):
        assert secret.rpartition("/")[2] not in site.api.log.read_text()


def test_an_upload_reports_progress_goes_on_after_a_break_and_names_a_refusal(
    site, visit, talk, tmp_path
):
    user = site.user()
    ada = visit(user)
    page = ada.page
    page.goto("/upload")
    (tmp_path / "notes.mp4").write_text("<html>Sign in to download</html>")
    page.get_by_label("Recording", exact=True).set_input_files([talk, tmp_path / "notes.mp4"])
    breaks = [1]
    page.route(
        "**/uploads/*",
        lambda route: (
            route.abort()
            if route.request.method == "PATCH" and breaks and breaks.pop()
            else route.fallback()
        ),
    )
    ada.tab_to("Upload and")
    page.keyboard.press("Enter")
    expect(page.locator("#refused")).to_be_focused()
    assert ada.focus == (
        "notes.mp4 was not uploaded. The file is a web page, not a recording. "
        "Download the recording itself. The others are in your library."
    )
    assert "The upload was interrupted. Trying again." in ada.announced
    assert page.locator("#sending-label").text_content() == "Uploading notes.mp4"
    assert [one["name"] for one in user.get("/recordings").json()["items"]] == [talk.name]
    ada.check()


def test_a_refused_edit_and_other_unsaved_words_are_kept(describe, visit):
    user, recording = describe()
    ada = visit(user)
    page = ada.page
    page.goto(f"{recording}/review")
    page.get_by_label("Paragraph").fill("The person wears a blue scarf.")
    ada.retype("Cue text", "Roots, on a pale slide.")
    ada.retype("Starts at", "soon")
    ada.submit()
    expect(page.locator("#error")).to_be_focused()
    assert ada.focus.startswith("Not saved. “soon” is not a time.")
    ada.check()
    ada.retype("Starts at", "0:09,4")
    ada.submit()
    expect(page.get_by_label("Paragraph")).to_have_value("The person wears a blue scarf.")
    # Not the cue, which is moved into the nearest pause as soon as it has been voiced.
    [saved] = [row["edit"] for row in user.get(f"{recording}/edits").json()["items"]]
    assert (saved["text"], saved["start"]) == ("Roots, on a pale slide.", 9.4)

    ada.follow("Remove the person")
    assert ada.focus == "Removed the person first seen at 0:00 from all descriptions."
    assert "Moss" not in page.content()
    ada.follow("Undo")
    expect(page.get_by_label("Name", exact=True)).to_have_value("Ada Moss")
