"""Change one column's settings in an open fit."""

from scorecard_report.book.opening import open_book, with_model_settings


def edit(held, name, own):
    stated = held.book.settings.changed(characteristics={name: own.model_dump()})
    if stated.formulas != held.book.settings.formulas:
        return held.follow(open_book(held.book.source, stated))
    return held.follow(with_model_settings(held.book, stated))
