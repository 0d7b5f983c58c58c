"""The headings that people give to the columns of places and stops, in Europe's main languages.

They are written as `heading_key` gives them: in lower case, without spaces, marks or a unit.
"""

import unicodedata
from collections.abc import Iterator

from icosian.core.errors import command, excerpt
from icosian.core.wording import some_of
from icosian.files.columns import heading_key
from icosian.files.tables import Table


def key_set(text: str) -> frozenset[str]:
    """The words, each also without its accents, as people often type it.

    >>> sorted(key_set("név"))
    ['nev', 'név']
    """
    words = text.casefold().split()
    bare = (unicodedata.normalize("NFD", word).replace("ł", "l") for word in words)
    return frozenset([*words, *("".join(filter(str.isalnum, word)) for word in bare)])


def _axis(letter: str, words: str) -> frozenset[str]:
    nouns = "coord coordinate koordinate koordinat coordonnée coordenada coordinata coördinaat"
    both = [f"{letter}{noun} {noun}{letter}" for noun in nouns.split()]
    return key_set(" ".join([*both, words]))


# These count only in a table that has none of the usual headings of coordinates.
OTHER_COORDINATES = {
    "lat": key_set(
        "lat latitude latitudine breedtegraad breddegrad bredde breite breitengrad geobreite "
        "geographischebreite geografischebreite szerokość szerokośćgeograficzna šířka "
        "zeměpisnášířka šírka širina szélesség leveysaste enlem широта πλάτος γεωγραφικόπλάτος"
    ),
    "lon": key_set(
        "lon lng longitude longitudine lengtegraad lengdegrad længdegrad länge laenge längengrad "
        "laengengrad geolänge geographischelänge geografischelänge długość długośćgeograficzna "
        "délka zeměpisnádélka dĺžka dužina hosszúság pituusaste boylam долгота довгота μήκος "
        "γεωγραφικόμήκος"
    ),
    "x": _axis("x", "rechtswert ostwert abscisse"),
    "y": _axis("y", "hochwert nordwert ordonnée"),
}
OTHER_NAMES = key_set(
    "nome nume naam navn namn nimi nazwa název názov naziv név isim название имя назва όνομα "
    "bezeichnung libellé denominazione"
)
OTHER_TOWNS = key_set(
    "ort stadt lieu ville commune lugar ciudad luogo città comune cidade plaats miasto "
    "miejscowość město oraș város город"
)

DEMAND = key_set("demand demands load")
OTHER_DEMAND = key_set(
    "bedarf nachfrage ladung demande demanda carga domanda carico vraag lading popyt "
    "zapotrzebowanie ładunek poptávka efterfrågan спрос"
)
SERVICE = key_set(
    "service servicetime serviceduration stoptime stopduration dwell dwelltime servicezeit "
    "servicedauer standzeit haltezeit tempsdeservice duréedeservice tiempodeservicio "
    "tempodiservizio tempodeserviço servicetijd servicetid czasobsługi"
)
WINDOW = key_set(
    "window timewindow deliverywindow slot timeslot hours opening working tw zeitfenster "
    "lieferfenster öffnungszeiten créneau créneauhoraire plagehoraire horaires horario "
    "ventanahoraria franjahoraria orario fasciaoraria finestratemporale janeladetempo tijdvenster "
    "tijdvak openingstijden oknoczasowe tidsfönster tidsvindue"
)
EARLIEST = key_set(
    "earliest earliesttime earliestarrival earlieststart ready readytime notbefore opens open "
    "opentime openingtime openfrom starttime timefrom fromtime windowstart timewindowstart "
    "twstart twearly frühestens fruehestens frühesteankunft startzeit öffnet auplustôt "
    "heurededébut ouverture horainicio horadeinicio apertura orainizio abertura vroegste begintijd "
    "najwcześniej tidigast tidligst"
)
LATEST = key_set(
    "latest latesttime latestarrival lateststart due duetime duedate deadline notafter closes "
    "close closetime closing closingtime openuntil endtime timeto totime windowend timewindowend "
    "twend twlate spätestens spaetestens spätesteankunft endzeit schließt auplustard heuredefin "
    "fermeture horafin horadefin horalímite cierre chiusura orafine horafim fecho uiterlijk "
    "eindtijd najpóźniej senast senest"
)
PRIZE = key_set(
    "prize penalty skippenalty droppenalty strafkosten pénalité penalización penalità penalidade"
)

# 'Hours', 'open' and the like are in many a list of shops, and ask nothing of a trip.
_FOR_FLEETS = DEMAND | OTHER_DEMAND | SERVICE | WINDOW | EARLIEST | LATEST | PRIZE
_FOR_FLEETS -= key_set("service hours opening working open close ready slot")


def fleet_column_warnings(table: Table | None) -> Iterator[str]:
    """For a tour, which knows no loads, hours or optional stops."""
    if table is None:
        return
    unused = [
        excerpt(heading)
        for column, heading in enumerate(table.headings)
        if _is_for_fleets(heading, (row[column] for row in table.rows))
    ]
    if unused:
        yield f"a tour does not use {some_of(unused)}: loads and hours are for {command('fleet')}"


def _is_for_fleets(heading: str, cells: Iterator[str]) -> bool:
    key = heading_key(heading.removesuffix("_min"))
    if key == "service":  # It may hold the time at a stop, or the kind of a shop.
        return any(cell[:1].isdecimal() for cell in cells)
    return key in _FOR_FLEETS and any(cells)
