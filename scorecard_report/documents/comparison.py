"""What the comparison's page and its terminal text are given."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import inf
from typing import Any

import pandas as pd

from scorecard_report.archive.compare import PACK_AREAS, Side, movement, unnamed_bin
from scorecard_report.binning.bins import Bin
from scorecard_report.card.card import DECISIONS, CardData, Characteristic
from scorecard_report.results.contest import Contest
from scorecard_report.results.declared.record import AREAS
from scorecard_report.results.joint_scores import SIDES
from scorecard_report.results.results import Record, plain

ZONE_FIGURES = {
    "approval_rate": ("approve", "share"),
    "review_rate": ("review", "share"),
    "decline_rate": ("decline", "share"),
    "approved_bad_rate": ("approve", "bad_rate"),
    "profit": ("approve", "profit"),
}
DECIDING_AREAS = {"characteristics", "edges", "points", "scale", "rules", "formulas"}
LEARNING_DOUBTS = ("may_have_learnt", "cannot_tell")


@dataclass(frozen=True)
class Compared:
    """A side, and what it is known by."""

    side: Side
    file: str | None = None
    built: str | None = None
    pack_digest: str | None = None
    titles: Mapping[str, str] = field(default_factory=dict)  # of its checks


def comparison_context(pair: Sequence[Compared], changes: pd.DataFrame) -> dict[str, Any]:
    old, new = (one.side for one in pair)
    terms = (*old.card.terms, *new.card.terms)
    bins = {(term.name, one.label): one for term in terms for one in term.listed}
    packs = bool(old.settings and new.settings)
    areas: dict[str, list[Record]] = {x: [] for x in AREAS if packs or x not in PACK_AREAS}
    for row in changes.to_dict("records"):
        binned = row["area"] in ("points", "reasons")
        status = row["area"] == "findings" and not row["item"]
        row["bin"] = bins.get((row["subject"], row["item"])) if binned else None
        row["movement"] = movement(row["before"], row["after"]) if status else None
        areas[row["area"]].append(row)
    labels = {k: x for side in (old, new) if side.facts for k, x in side.facts.labels.items()}
    return {
        "packs": [_about(one) for one in pair],
        "both_packs": packs,
        "areas": areas,
        "labels": labels | {term.name: term.label for term in terms},
        "titles": {**pair[0].titles, **pair[1].titles},
        "same_model": old.card.digest == new.card.digest,
        "decides_alike": not any(areas[area] for area in DECIDING_AREAS),
        "same_scale": old.card.scale == new.card.scale,
        "points": _points(old.card, new.card),
        "cutoffs": _cutoffs(old.card, new.card),
        "own": _own_figures(old, new) if old.zones and new.zones else None,
    }


def _about(one: Compared) -> Record:
    document = one.side.settings.document if one.side.settings else None
    return {
        "file": one.file,
        "name": document and document.name,
        "version": document and document.version,
        "built": one.built and one.built[:10],
        "model_digest": one.side.card.digest,
        "pack_digest": one.pack_digest,
    }


def _gap(before: float | None, after: float | None) -> float | None:
    return None if before is None or after is None else round(after - before, 10)


def _side_by_side(old: Mapping[str, Any], new: Mapping[str, Any]) -> dict[str, Record]:
    """Each figure that either has."""
    return {
        key: {"before": old[key], "after": new[key], "difference": _gap(old[key], new[key])}
        for key in old
        if any(isinstance(x, int | float) for x in (old[key], new[key]))
    }


def _cutoffs(old: CardData, new: CardData) -> dict[str, Record]:
    if not (old.zones and new.zones):
        return {}
    was, now = ({"approve": x.approve, "decline": x.decline} for x in (old.zones, new.zones))
    return _side_by_side(was, now)


def _own_figures(old: Side, new: Side) -> Record:
    """From each pack's own focus sample, which need not be the same rows."""
    figures, samples, rows = [], [], []
    for side in (old, new):
        assert side.facts and side.settings
        row = next(row for row in side.tables["samples"] if row["sample"] == side.facts.focus)
        found = {key: side.zones[zone].get(name) for key, (zone, name) in ZONE_FIGURES.items()}
        figures.append({"gini": row["gini"]} | found)
        samples.append(side.facts.focus)
        counted = [row[key] for key in ("sample", "rows", "goods", "bads")]
        rows.append((side.inputs["data"]["sha256"], side.settings.samples, counted))
    return {"figures": _side_by_side(*figures), "samples": samples, "same_rows": rows[0] == rows[1]}


def _in_order(one: Bin) -> tuple[float, float]:
    """Intervals of both cards by their edges; then the rest, as the cards list them."""
    if one.lower is None and one.upper is None:
        return inf, inf
    return -inf if one.lower is None else one.lower, inf if one.upper is None else one.upper


def _bin_rows(old: Characteristic | None, new: Characteristic | None) -> list[Record]:
    rows: dict[Bin, Record] = {}
    for key, term in (("before", old), ("after", new)):
        for one, points in zip(term.listed, term.points, strict=True) if term else ():
            row = rows.setdefault(unnamed_bin(one), {"before": None, "after": None})
            row |= {"bin": one, key: points}
    ordered = sorted(rows, key=lambda one: (_in_order(one), one.kind != "category"))
    return [rows[x] | {"difference": _gap(rows[x]["before"], rows[x]["after"])} for x in ordered]


def _points(old: CardData, new: CardData) -> Record:
    was, now = ({term.name: term for term in card.terms} for card in (old, new))
    found: Record = {"changed": [], "same": []}
    for name in now | was:
        rows = _bin_rows(was.get(name), now.get(name))
        same = all(row["difference"] == 0 for row in rows)
        state = "removed" if name not in now else "added" if name not in was else None
        found["same" if same else "changed"].append({"name": name, "state": state, "bins": rows})
    found["moved"] = [term["name"] for term in found["changed"] if not term["state"]]
    return found | _side_by_side({"base": old.base_points}, {"base": new.base_points})


def _matrix(rows: Sequence[Record], down: Sequence[str], across: Sequence[str]) -> Record:
    shares = {(row["champion"], row["challenger"]): row["share"] for row in rows}
    return {
        "across": across,
        "lines": [(old, [(shares.get((old, new)), old == new) for new in across]) for old in down],
        # Only where both use the same names can a row be said to have moved.
        "moved": sum(x for (old, new), x in shares.items() if old != new)
        if down == across
        else None,
    }


def contest_context(contest: Contest, source: str | None, caveats: Sequence[Any]) -> Record:
    tables = {name: plain(table.to_dict("records")) for name, table in contest.tables.items()}
    sums, zones = contest.joint[["rows", "goods", "bads"]].sum(), DECISIONS[::-1]
    grades = [[grade.name for grade in contest.cards[side].grades] for side in SIDES]
    by_side = {
        name: {side: [row for row in tables.get(name, ()) if row["card"] == side] for side in SIDES}
        for name in ("curves", "grades")
    }
    for curve in by_side["curves"].values():
        curve.insert(0, {"cumulative_share": 0, "cumulative_bads": 0})
    profit = tables["profit_test"][0]["difference"] if "profit_test" in tables else 0
    return {
        "money_disagrees": contest.ranking == ("better" if profit < 0 else "worse") and profit != 0,
        "source": source,
        **sums.to_dict(),
        "settings": contest.settings,
        "ranking": contest.ranking,
        "caveats": caveats,
        "in_doubt": any(caveat.code in LEARNING_DOUBTS for caveat in caveats),
        "cards": tables["cards"],
        "figures": _side_by_side(*tables["cards"]),
        **{name: tables.get(name, [None])[0] for name in ("gini_test", "profit_test")},
        "swaps": {row["set"]: row for row in tables.get("swap_sets", ())},
        "equal_volume": tables.get("equal_volume"),
        **by_side,
        "ends": [
            {"pd": 0},
            {"pd": max((r["pd"] or 0 for r in tables.get("grades", ())), default=0)},
        ],
        "decisions": contest.zones and _matrix(tables["decisions"], zones, zones),
        "migration": all(grades) and _matrix(tables["grade_migration"], *grades),
    }
