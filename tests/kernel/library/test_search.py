import subprocess
import sys

import pytest

from plugins.scanner.support import column, songs_by_file
from plugins.subsonic.support import App, token
from soundpost.library import sort_key
from soundpost.testing import make_audio

SONGS = {
    "dvorak": {"title": "Largo", "artist": "Antonín Dvořák", "album": "New World"},
    "dhg": {"title": "Traces of Reality", "artist": "Dødheimsgard"},
    "cjk": {"title": "我们的晴天故事", "artist": "小林"},
    "u2": {"title": "Don’t Stop 100%", "artist": "U2"},
    "kino": {"title": "Группа крови", "artist": "КИНО"},
    "acdc": {"title": "Rock 'n' Roll Train", "artist": "AC/DC", "album": "Black Ice"},
    "marks": {"title": "Myth Takes", "artist": "!!!; Jay Z"},
    "rem": {"title": "Drive", "artist": "R.E.M."},
    "jay": {"title": "看著你", "artist": "周杰倫", "album": "音樂會"},
    "zeng": {"title": "女儿", "artist": "曾轶可"},
    "Cafe\u0301 Untagged": {},
}
FINDS = {
    "Dvorak": "dvorak",
    "DVOŘÁK": "dvorak",
    "Dvor\u030ca\u0301k": "dvorak",
    "largo dvorak world": "dvorak",
    "Dodheimsgard": "dhg",
    "heims": "dhg",
    "的晴天": "cjk",
    "晴天": "cjk",
    "晴 小林": "cjk",
    "ｕ２": "u2",
    "don't": "u2",
    "100%": "u2",
    "dont stop": "u2",
    "acdc": "acdc",
    "ac dc": "acdc",
    "ac-dc": "acdc",
    "rock'n'roll": "acdc",
    "rock & roll": "acdc",
    "!!!": "marks",
    "!!! myth": "marks",
    "jay-z": "marks",
    "r.e.m.": "rem",
    "rem": "rem",
    "周杰伦": "jay",
    "周杰倫": "jay",
    "音乐": "jay",
    "看着": "jay",
    "我們": "cjk",
    "zhoujielun": "jay",
    "zhou jie lun": "jay",
    "Zhōu Jiélún": "jay",
    "zjl": "jay",
    "yinyue": "jay",
    "qingtian 小林": "cjk",
    "zengyike": "zeng",
    "nver": "zeng",
    "nüer": "zeng",
    "кино группа": "kino",
    "café": "Café Untagged",
}


@pytest.fixture
async def library(serve_music, music):
    for seed, (name, tags) in enumerate(SONGS.items()):
        make_audio(music / name / f"{name}.mp3", seed=seed, **tags)
    return await serve_music()


async def test_songs_are_found_as_people_type_them(library):
    found = {words: list(await songs_by_file(library, keyword=words)) for words in FINDS}
    assert found == {words: [f"{name}.mp3"] for words, name in FINDS.items()}


async def test_every_word_must_match_and_none_is_syntax(library):
    for words in ("largo u2", "_", "%", "l*o", "largo OR traces", '"', "NEAR("):
        assert await songs_by_file(library, keyword=words) == {}, words


async def test_albums_and_artists_are_searched_the_same_way(library):
    [album] = (await library.call("GET /albums", keyword="world dvorak"))["albums"]
    [artist] = (await library.call("GET /artists", keyword="dodheim"))["artists"]
    assert (album["name"], artist["name"]) == ("New World", "Dødheimsgard")
    for words, name in (("zjl", "周杰倫"), ("周杰伦", "周杰倫"), ("acdc", "AC/DC")):
        [album] = (await library.call("GET /albums", keyword=words))["albums"]
        [artist] = (await library.call("GET /artists", keyword=words))["artists"]
        [facet] = (await library.call("GET /songs/facets", field="artist", keyword=words))["facets"]
        assert album["artist"] == artist["name"] == facet["value"] == name


async def test_chinese_names_are_sorted_by_their_sound(library):
    names = [artist["name"] for artist in (await library.call("GET /artists"))["artists"]]
    assert names[names.index("Unknown Artist") + 1 :][:3] == ["小林", "曾轶可", "周杰倫"]
    password = (await library.call("POST /apps", {"name": "phone"}, status=201))["password"]
    app = App(library, token(password), None)
    index = (await app("getArtists"))["index"]
    [under_z] = [each["artist"] for each in index if each["name"] == "Z"]
    assert [artist["name"] for artist in under_z] == ["曾轶可", "周杰倫"]
    found = await app("search3", query="zjl")
    assert [len(found[kind]) for kind in ("artist", "album", "song")] == [1, 1, 1]


@pytest.mark.sqlite
def test_the_dictionaries_are_loaded_only_for_chinese():
    code = """if True:
        import sys
        opened = []
        sys.addaudithook(lambda event, about: event == "open" and opened.append(str(about[0])))
        from soundpost.library import matcher, sort_key
        assert matcher("dvorak")("Dvořák’s") and sort_key("Группа")
        print(*[name in " ".join(opened) for name in ("opencc", "pypinyin")])
        sort_key("晴天")
        print(*[name in " ".join(opened) for name in ("opencc", "pypinyin")])"""
    said = subprocess.check_output([sys.executable, "-X", "utf8", "-c", code], text=True)
    assert said.splitlines() == ["False False", "True True"]


@pytest.mark.sqlite
def test_names_sound_as_pypinyin_says():
    from pypinyin import lazy_pinyin

    for name in ("音乐会", "重庆森林", "长城", "长大", "快乐", "绿光", "银行", "莫文蔚", "成都"):
        assert sort_key(name).split() == lazy_pinyin(name)
    assert sort_key("東京の空") == "東京の空"


async def add(server, songs):
    remote = [
        {"title": title, "artist": artist, "url": f"https://music.example/{number}.mp3"}
        for number, (title, artist) in enumerate(songs)
    ]
    await server.call("POST /songs/remote", remote, status=201)


async def titles(server, keyword, **more):
    return [s["title"] for s in (await server.call("GET /songs", keyword=keyword, **more))["songs"]]


async def test_the_best_match_comes_first_unless_an_order_is_asked_for(start_server):
    server, best = (
        await start_server(),
        ["War", "Low Rider", "War Pigs", "Civil War", "Warm", "Award"],
    )
    mixed = [best[index] for index in (5, 1, 0, 4, 2, 3)]
    await add(server, [(title, "War" if title == "Low Rider" else "Ada") for title in mixed])
    assert await titles(server, "war") == best
    assert await titles(server, "war", sort="title", order="asc") == sorted(best)
    assert await titles(server, "war", sort="added_at") == mixed[::-1]
    assert await titles(server, "") == mixed[::-1]


async def test_a_common_word_has_its_best_match_first_and_pages_that_join(start_server):
    server = await start_server()
    others = [(f"{start} {number}", "Ada") for number in range(90) for start in ("Glove", "Lovely")]
    await add(server, [*others[:90], ("Love", "Ada"), *others[90:]])
    whole = await titles(server, "love", limit=0)
    assert whole[0] == "Love" and len(set(whole)) == len(whole) == 181
    pages = [await titles(server, "love", limit=17, offset=at) for at in range(0, 200, 17)]
    assert [title for page in pages for title in page] == whole


async def test_search_follows_edits_and_missing_files(library, music):
    id = (await column(library, "id"))["dvorak.mp3"]
    await library.call(f"PUT /songs/{id}", {"title": "Scherzo"})
    (music / "dhg/dhg.mp3").unlink()
    await library.scan()
    for words, count in (("scherzo", 1), ("largo", 0), ("traces", 0)):
        assert len(await songs_by_file(library, keyword=words)) == count, words
