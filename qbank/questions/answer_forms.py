"""Plain words for the form that an answer should take. An exam's `[wording]` may replace them."""

from dataclasses import dataclass

from qbank.questions.rules import Rules


@dataclass(frozen=True)
class AnswerForms:
    no_places: str = "the nearest whole number"
    place: str = "1 decimal place"
    places: str = "{places} decimal places"
    digits: str = "{digits} significant digits"
    how_whole: str = "whole number"
    how_label: str = "one label"
    how_value: str = "a number"
    how_choice: str = "one letter"
    how_multiple: str = "all the letters that apply"
    how_order: str = "the letters in order"
    example_multiple: str = "e.g. A, C"
    example_order: str = "e.g. C, A, B"
    how_term: str = "a word or short phrase"
    how_formula: str = "a formula, exact or to {places}"
    how_written: str = "in your own words"

    def places_of(self, places: int) -> str:
        if places in (0, 1):
            return self.place if places else self.no_places
        return self.places.replace("{places}", str(places))

    def precision(self, rules: Rules) -> str:
        if rules.digits:
            return self.digits.replace("{digits}", str(rules.digits))
        return self.places_of(rules.places)
