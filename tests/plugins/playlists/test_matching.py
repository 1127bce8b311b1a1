"""A line from another computer gives its own song or none."""

import json

from plugins.cue.support import TRACKS, rip
from soundpost.library import songs
from soundpost.testing import make_audio
from soundpost_plugins.playlists import m3u
from soundpost_plugins.playlists.matching import Matcher
from soundpost_plugins.playlists.tables import OriginRow
from support.playlists import contents, song_ids

LIBRARY = {
    "Other/Record/02 Home.mp3": ("Home", "Other", "Record", 12),
    "Abba/Greatest Hits/CD1/01.mp3": ("Waterloo", "Abba", "Greatest Hits", 3),
    "Rock/Band/Album/03.mp3": ("Three", "Band", "Album", 3),
    "Loose.mp3": ("Loose - Live", "Solo", "Odds", 3),
    "A/X/twin.mp3": ("Twin A", "Ann", "X", 3),
    "B/Y/twin.mp3": ("Twin B", "Bob", "Y", 12),
}
LINES = [
    (r"D:\Music\Someone\Album\02 Home.mp3", "251,Someone - Home", None),
    (r"D:\Music\Someone\Album\02 Home.mp3", "12,Someone - Home", None),
    (r"D:\Music\Someone\Album\02 Home.mp3", "", None),
    (r"D:\Music\Someone\Record\02 Home.mp3", "", None),
    (r"D:\Music\Other\Live\02 Home.mp3", "-1,Other - Home", None),
    (r"D:\Music\Other\Record\02 Home.mp3", "251,Other - Home", None),
    ("02 Home.mp3", "251,", None),
    ("02 Home.mp3", "12,Someone - Home", None),
    ("02 Home.mp3", "-1,Other - Away", None),
    (r"D:\Queen\Greatest Hits\CD1\01.mp3", "", None),
    (r"D:\Music\Someone\Album\Loose.mp3", "", None),
    ("twin.mp3", "", None),
    ("02 Home.mp3", "", "Home"),
    ("02 Home.mp3", "12,02 Home", "Home"),
    ("02 Home.mp3", "12,02 - Home", "Home"),
    ("02 Home.mp3", "12,Home - Other", "Home"),
    (r"D:\Music\Other\Record\02 Home.mp3", "13,The Others - Home (Remastered)", "Home"),
    (r"D:\Stuff\Other\1999 - Record\02 Home.mp3", "", "Home"),
    (r"D:\Downloads\02 Home.mp3", '12.4 logo="a,b",OTHER feat. Guest - Home', "Home"),
    (r"E:\Old\Abba\Greatest Hits\CD1\01.mp3", "3,ABBA - Waterloo", "Waterloo"),
    (r"E:\Old\Abba\Greatest Hits\CD1\01.mp3", "", "Waterloo"),
    (r"E:\Stuff\Band\Album\03.mp3", "", "Three"),
    (r"C:\Users\me\Music\Loose.mp3", "3,Loose - Live", "Loose - Live"),
    ("twin.mp3", "12,", "Twin B"),
    ("twin.mp3", "-1,Ann - Twin A", "Twin A"),
]


async def test_a_path_ending_counts_only_with_the_rest_of_the_evidence(serve_music, music):
    for path, (title, artist, album, seconds) in LIBRARY.items():
        make_audio(music / path, seconds, title=title, artist=artist, album=album)
    server = await serve_music()
    titles = {song.copy_id: song.title for song in (await server.ctx.songs.find(songs())).items}

    async def match(file, text):
        lines = await server.ctx.store.read(lambda: Matcher().match(music / file, m3u.parse(text)))
        return [titles.get(line.copy) for line in lines]

    text = "".join(f"#EXTINF:{info}\n" * bool(info) + f"{path}\n" for path, info, _ in LINES)
    found = await match("Lists/a.m3u", text)
    assert [(*line[:2], title) for line, title in zip(LINES, found, strict=True)] == LINES
    # An album's own playlist names its own files, and not their namesakes.
    assert await match("A/X/a.m3u", "02 Home.mp3\nTWIN.MP3") == [None, "Twin A"]


async def test_a_stored_match_is_judged_again_but_a_moved_song_stays(serve_music, music):
    make_audio(music / "Other/Record/02 Home.mp3", title="Home", artist="Other")
    make_audio(music / "Band/renamed.mp3", title="Moved")
    lines = [r"D:\Someone\Album\02 Home.mp3", r"D:\Band\a.mp3"]
    (music / "Mix.m3u").write_text("\n".join(lines))
    server = await serve_music()
    stored = list(zip(lines, await song_ids(server, "Home", "Moved"), (1, 2), strict=True))
    await server.ctx.store.write(
        OriginRow.update(lines=json.dumps(stored), signature="1 1").execute
    )
    await server.scan()
    assert await contents(server) == {"Mix": ["Moved"]}


async def test_a_path_gives_way_to_the_song_that_the_line_describes(serve_music, music):
    make_audio(music / "A/01.mp3", 12, title="Beta", artist="Ann")
    make_audio(music / "A/03.mp3", 3, title="Alpha", artist="Ann")
    lines = ["3,Ann - Alpha", "3,Ann - Beta", "12,Ann - Alpha", "99,Nobody - Nothing"]
    (music / "Mix.m3u").write_text("".join(f"#EXTINF:{info}\nA/01.mp3\n" for info in lines))
    assert await contents(await serve_music()) == {"Mix": ["Alpha", "Beta", "Beta", "Beta"]}


async def test_a_line_from_elsewhere_gives_an_image_or_one_of_its_tracks(serve_music, music):
    rip(music / "Tides")
    infos = {"Bare": "", "Whole": "#EXTINF:10,The Harbour - Tides\n", "One": "#EXTINF:-1,Flow\n"}
    for name, info in infos.items():
        (music / f"{name}.m3u").write_text(f"{info}D:/Music/Tides/image.flac\n")
    found = await contents(await serve_music())
    assert found == {"Bare": list(TRACKS), "Whole": list(TRACKS), "One": ["Flow"]}


async def test_a_stored_match_stays_if_its_album_folder_agrees(serve_music, music):
    """The release 7da5020 stored a line without its `#EXTINF`, and went by the ending alone."""
    files = {
        "Floyd/Animals/01 Dogs.mp3": ("Dogs", r"D:\Rock\Animals\01 Dogs.mp3", ""),
        "Floyd/Animals/02.mp3": ("Pigs", r"D:\Rock\Animals\02.mp3", ""),
        "Floyd/Animals/03.mp3": ("Sheep", r"D:\Rock\Animals\03.mp3", "3,Someone - Other"),
        "Floyd/Animals/04.mp3": ("Wing", r"D:\Rock\Animals\04.mp3", "251,Floyd - Wing"),
        "Floyd/Greatest Hits/05.mp3": ("Money", r"D:\Queen\Greatest Hits\05.mp3", ""),
    }
    for path, (title, _, _) in files.items():
        make_audio(music / path, 3, title=title, artist="Floyd")
    text = "".join(f"#EXTINF:{info}\n" * bool(info) + f"{at}\n" for _, at, info in files.values())
    (music / "Mix.m3u").write_text(f"{text}Floyd/Animals/04.mp3\n")
    server = await serve_music()
    ids = await song_ids(server, *(title for title, _, _ in files.values()))
    stored = [(line, id, 2) for (_, line, _), id in zip(files.values(), ids, strict=True)]
    await server.ctx.store.write(
        OriginRow.update(lines=json.dumps(stored), signature="1 1").execute
    )
    for more in ("", "# It is read again.\n"):
        with (music / "Mix.m3u").open("a") as file:
            file.write(more)
        await server.scan()
        assert await contents(server) == {"Mix": ["Dogs", "Pigs", "Wing"]}
