import pytest

from soundpost.testing import make_audio


@pytest.fixture
def album(music):
    """Three songs in the music folder, and their titles."""
    titles = ["Ebb", "Flood", "Slack"]
    for track, title in enumerate(titles, 1):
        tags = {"title": title, "artist": "Mara Voss", "album": "Tides", "genre": "Folk/Rock"}
        make_audio(music / "Tides" / f"{track}.mp3", 120, tracknumber=str(track), **tags)
    return titles
