"""A made-up library with something on every screen, for the manual's pictures and for audits."""

import io
import math
import random

from PIL import Image, ImageDraw

from soundpost.testing import make_audio
from support import playlists
from support.books import make_m4b

ALBUMS = [
    ("Low Tide Letters", "Mara Voss", "Folk", 2021, "#16324f #2a628f #7fb7be #f4d58d #f08a4b"),
    ("Paper Lanterns", "The Night Ferry", "Pop", 2019, "#2b193d #6b2d5c #f0386b #ff8c61 #ffd97d"),
    ("Blue Hour", "Orchard Trio", "Jazz", 2016, "#0b132b #1c2541 #3a506b #5bc0be #e8f1f2"),
    ("Dunes", "Salt Meridian", "Ambient", 2023, "#f6e7cb #e3b587 #d08c60 #997b66 #4a3f35"),
    ("Greenhouse", "Fern and Field", "Folk", 2018, "#f1f7ee #b0bea9 #6a994e #386641 #bc4749"),
    ("Signal Fires", "The Night Ferry", "Rock", 2022, "#1d1a1a #641220 #c1121f #f77f00 #fcbf49"),
    ("Northbound", "Mara Voss", "Folk", 2017, "#edf6f9 #a9d6e5 #61a5c2 #2a6f97 #013a63"),
    ("Soft Machines", "Velvet Relay", "Pop", 2024, "#fff1e6 #ffcad4 #b8c0ff #7161ef #2d2a5e"),
    ("After the Rain", "Orchard Trio", "Jazz", 2020, "#264653 #2a9d8f #e9c46a #f4a261 #e76f51"),
    ("Slow Orbit", "Salt Meridian", "Ambient", 2015, "#10002b #3c096c #7b2cbf #c77dff #ffe5ec"),
    ("Copper Sky", "Velvet Relay", "Rock", 2014, "#fefae0 #dda15e #bc6c25 #606c38 #283618"),
    ("Winter Rooms", "Fern and Field", "Folk", 2025, "#e9ecef #adb5bd #6c757d #343a40 #e63946"),
]
FIRST = "Morning Harbour Silver Quiet Hollow Amber Distant Little Open Winter Borrowed Last".split()
SECOND = "Light Road Water Song Window Garden Hours Bridge Weather Lines Fields Train".split()
FOLK = {"field": "genre", "operator": "matches", "value": "Folk"}
RECENT = {"field": "year", "operator": "between", "value": [2018, 2025]}
LYRICS = "[00:00.00]The tide goes out\n[00:20.00]and leaves its letters\n[00:40.00]on the sand\n"


def _hills(draw, colours, chance, size):
    x = chance.uniform(0.3, 0.7) * size
    draw.circle((x, 0.33 * size), 0.14 * size, colours[4])
    for step, colour in enumerate(colours[1:4]):
        shift, level = chance.uniform(0, 6), (0.52 + 0.15 * step) * size
        ridge = [(x, level + 0.06 * size * math.sin(shift + 5 * x / size)) for x in range(size + 1)]
        draw.polygon([*ridge, (size, size), (0, size)], colour)


def _rings(draw, colours, chance, size):
    centre = [chance.uniform(0.35, 0.65) * size for _ in "xy"]
    for step, colour in enumerate(colours[1:]):
        draw.circle(centre, (0.56 - 0.13 * step) * size, colour)


def _quarters(draw, colours, chance, size):
    side = size // 3
    for x, y in ((x * side, y * side) for x in range(3) for y in range(3)):
        turn = chance.randrange(4)
        cx, cy = x + side * (turn in (1, 2)), y + side * (turn in (2, 3))
        box = (cx - side, cy - side, cx + side, cy + side)
        draw.pieslice(box, 90 * turn, 90 * turn + 90, chance.choice(colours[1:]))


def cover(number, size):
    colours = ALBUMS[number][4].split()
    image = Image.new("RGB", (2 * size, 2 * size), colours[0])
    paint = (_hills, _rings, _quarters, _hills, _quarters)[number % 5]
    paint(ImageDraw.Draw(image), colours, random.Random(number), 2 * size)
    image.reduce(2).save(content := io.BytesIO(), "PNG")
    return content.getvalue()


def make_albums(music, *, albums=12, tracks=9, lengths=(204, 167, 251, 188, 232), cover_size=600):
    for number, (album, artist, genre, year, _) in enumerate(ALBUMS[:albums]):
        folder, chance = music / artist / album, random.Random(album)
        names = zip(chance.sample(FIRST, tracks), chance.sample(SECOND, tracks), strict=True)
        for track, title in enumerate(map(" ".join, names), 1):
            tags = {"album": album, "artist": artist, "genre": genre, "date": str(year)}
            tags |= {"title": title, "tracknumber": str(track), "composer": artist}
            make_audio(folder / f"{track:02}.mp3", chance.choice(lengths), **tags)
        (folder / "01.lrc").write_text(LYRICS)
        (folder / "cover.png").write_bytes(cover(number, cover_size))
    make_m4b(music / "The Voyage.m4b", title="The Voyage", artist="Ida Reed")


async def furnish(server):
    """Add what a household gathers in time. Gives the ids that the screens' addresses need."""
    albums = (await server.call("GET /albums", sort="year", order="desc"))["albums"]
    album = next(each for each in albums if each["name"] == ALBUMS[0][0])
    ids = (await server.call("GET /songs/ids", sort="title"))["ids"]
    song = (await server.call(f"GET /albums/{album['id']}"))["songs"][0]["id"]
    for id in ids[::5]:
        await server.call(f"POST /songs/{id}/played", status=204, type="finish")
    for id in (song, *ids[1::7]):
        await server.call(f"PUT /marks/song/{id}", {"starred": True, "rating": 4})
    await server.call(f"PUT /marks/album/{album['id']}", {"starred": True, "rating": 5})
    await server.call(f"PUT /bookmarks/{ids[2]}", {"position": 20}, status=204)
    rules = {"where": {"all": [FOLK, RECENT]}, "sort": ["-year"]}
    await playlists.radio(server, "Harbour Radio")
    await server.call("POST /shares", {"kind": "album", "ids": [album["id"]]}, status=201)
    await server.call("POST /users", {"name": "family"}, status=201)
    await server.call("POST /users", {"name": "visitor", "role": "guest"}, status=201)
    return {
        "album": album["id"],
        "artist": (await server.call("GET /artists"))["artists"][0]["id"],
        "book": (await server.call("GET /books"))["books"][0]["id"],
        "playlist": await playlists.create(server, "Sunday morning", ids[::3]),
        "smart": await playlists.create(server, "Recent folk", rules=rules),
        "song": song,
    }
