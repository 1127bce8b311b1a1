"""Random changes to a small library, of every kind that a writer can make."""

from soundpost import library
from soundpost.library import OWNER
from soundpost.library.limits import Limits
from soundpost.users.writer import UserWriter
from support.big_library import NO_METAL
from support.copies import file, link

GENRES = ["", "Folk", "Metal", "Hip-Hop", "hip hop; Folk"]
LIMITS = [
    Limits(),
    Limits(folders=["/music"]),
    Limits(filter=NO_METAL),
    Limits(folders=["/more"], filter=NO_METAL),
]


def fields(dice):
    return {
        "title": dice.choice(["Ebb", "Tide", "晴天", "U2 b", "5% b_?", "It's \"b\\"]),
        "artist": dice.choice(["Mara", "Ivo; Mara", "Zed"]),
        "album": dice.choice(["", "Blue", "Red"]),
        "genre": dice.choice(GENRES),
        "year": dice.choice([0, 87, 1990, 1994, 9999]),
        "composer": dice.choice(["", "Bo"]),
        "bpm": dice.choice([0, 0, 90, 120]),
    }


def copy(dice):
    name, said = f"{dice.getrandbits(32):x}", fields(dice) | {"duration": dice.random() * 300}
    if dice.random() < 0.3:
        return link(name, **said, kind=dice.choice(["", "episode", "radio"]))
    root, folder = dice.choice([b"/music", b"/more"]), dice.choice(["A", "A/B", "Bé"])
    made = file(f"{folder}/{name}.mp3", **said, root=root, file_size=dice.randrange(9999))
    return made | {"folder": root + b"/" + folder.encode(), "folder_cover": dice.choice(["", "c"])}


def change(writer, dice, users):
    songs, copies = library.songs().with_missing().ids(), library.copies().with_missing().ids()
    if len(songs) < 8:
        return writer.add([copy(dice) for _ in range(8)])
    some, a_copy = dice.sample(songs, 3), dice.choice(copies)
    substitute = link("other", status="standing_in", file_size=7)
    return dice.choice(
        [
            lambda: writer.add([copy(dice) for _ in range(3)]),
            lambda: writer.update_copies({a_copy: fields(dice)}),
            lambda: writer.update_copies({a_copy: {"missing": dice.random() < 0.6}}),
            lambda: writer.update_copies({a_copy: {"file_size": dice.randrange(99)}}),
            lambda: writer.add_copy(some[0], dice.choice([substitute, file(f"C/{some}.flac")])),
            lambda: writer.remove_copies([a_copy]),
            lambda: writer.edit({id: fields(dice) for id in some}),
            lambda: writer.merge(some[0], some[1:]),
            lambda: writer.split(a_copy),
            lambda: writer.delete(some[:2]),
            lambda: writer.keep_fetched_cover(some[0], "fetched"),
            lambda: library.keep_for(
                {id: dice.choice([None, [], users[:1], users]) for id in some}
            ),
            lambda: library.star(OWNER, "song", some),
            lambda: UserWriter().change(users[0], limits=dice.choice(LIMITS)),
        ]
    )()
