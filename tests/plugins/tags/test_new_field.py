import shutil
from pathlib import Path

import mutagen
import pytest

import soundpost
from plugins.scanner.support import add_id3
from plugins.tags.support import read
from soundpost.testing import make_audio

ROW = 'Field("ambience", uses="edited sent", vorbis="ambience", id3="TOPE"),'


@pytest.mark.sqlite
async def test_one_row_makes_a_field_read_written_stored_and_sent(cli, music, tmp_path):
    kernel = shutil.copytree(Path(soundpost.__file__).parent, tmp_path / "changed/soundpost")
    table = kernel / "library/fields.py"
    table.write_text(table.read_text().replace('Field("cover_url"', f'{ROW} Field("cover_url"'))
    cli.import_first(kernel.parent)
    mp3 = add_id3(make_audio(music / "a.mp3"), mutagen.id3.TOPE(text="Calm"))
    others = [make_audio(music / f"b.{format}") for format in ("flac", "m4a", "opus")]

    await cli.run("scan", music)
    server = await cli.serve()
    songs = {song["file_path"]: song for song in (await server.call("GET /songs"))["songs"]}
    assert songs[str(mp3)]["ambience"] == "Calm"
    for song in songs.values():
        saved = await server.call(f"PUT /songs/{song['id']}/tags", {"ambience": "Wild"})
        assert (saved["file_write"], saved["song"]["ambience"]) == ("written", "Wild")
    assert mutagen.File(mp3)["TOPE"] == "Wild"
    assert [read(path)["values"]["ambience"] for path in others] == [["Wild"]] * 3
