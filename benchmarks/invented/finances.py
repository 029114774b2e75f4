"""The Charity Commission's further extracts. Only the size of the history of returns is known to be the real one."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyarrow as pa

from benchmarks.invented.charities import incomes, year_ends
from benchmarks.invented.dice import Dice, dated, joined, where
from benchmarks.invented.extracts import charity_numbers, is_linked, keys, only, stamp, write_extract
from benchmarks.invented.names import charity_names, prose
from benchmarks.invented.sizes import Size
from benchmarks.invented.writing import Columns

_MOST_ROWS = 16
"""Of one charity in one extract. A row's number is its charity's times this, plus its position."""
_YEARS = 5
_PART_B_FROM = 500_000
_PART_A_FLAGS = """
    charity_raises_funds_from_public charity_professional_fundraiser charity_agreement_professional_fundraiser
    charity_commercial_participator charity_agreement_commerical_participator grant_making_is_main_activity
    charity_has_trading_subsidiary trustee_also_director_of_subsidiary does_trustee_receive_any_benefit
    trustee_payments_acting_as_trustee trustee_receives_payments_services trustee_receives_other_benefit
    trustee_resigned_employment employees_salary_over_60k
"""
_SALARY_BANDS = (*range(60_000, 150_000, 10_000), *range(150_000, 500_001, 50_000))
_PART_B_POUNDS = """
    income_donations_and_legacies income_other_trading_activities income_charitable_activities income_investments
    income_other income_legacies income_endowments expenditure_raising_funds expenditure_charitable_expenditure
    expenditure_other expenditure_total expenditure_investment_management expenditure_grants_institution
    expenditure_governance expenditure_support_costs expenditure_depreciation gain_loss_investment
    gain_loss_pension_fund gain_loss_revaluation_fixed_investment gain_loss_other reserves assets_total_fixed
    assets_own_use assets_long_term_investment defined_benefit_pension_scheme assets_other_assets
    assets_total_liabilities assets_current_investment assets_total_assets_and_liabilities
    creditors_one_year_total_current creditors_falling_due_after_one_year assets_cash funds_endowment
    funds_unrestricted funds_restricted funds_total
"""
_POLICIES = (
    *("Risk management", "Complaints handling", "Safeguarding vulnerable beneficiaries", "Conflicting interests"),
    *("Volunteer management", "Paying staff", "Investment"),
)
_AREAS = ("Kent", "Essex", "Surrey", "Devon", "Norfolk", "Lewisham", "Leeds City", "Cornwall", "Cumbria", "Powys")


def write_finances(folder: Path, size: Size, seed: int) -> None:
    charities = np.flatnonzero(~is_linked(np.arange(size.ccew_finances)))
    dice = Dice(charities, "further extracts", seed)

    def write(table: str, counts: np.ndarray, of: Callable[[np.ndarray, np.ndarray, int], Columns]) -> None:
        numbers = np.flatnonzero(np.arange(_MOST_ROWS) < counts[:, None])
        rows = charities[numbers // _MOST_ROWS] * _MOST_ROWS + numbers % _MOST_ROWS
        write_extract(folder, f"charity_{table}", "txt", rows, lambda some: of(*np.divmod(some, _MOST_ROWS), seed))

    years, income = _YEARS * dice.chance(0.69), incomes(charities, seed)
    write("annual_return_history", years, _history)
    write("annual_return_parta", years * (income > 5000), _part_a)
    write("annual_return_partb", years * (income > _PART_B_FROM), _part_b)
    write("classification", 1 + dice.below(11), _causes)
    write("area_of_operation", 1 + dice.below(4, skew=3), _areas)
    write("policy", dice.below(len(_POLICIES)), _policies)
    write("event_history", 1 + dice.below(3), _events)
    write("published_report", dice.chance(0.002) | (charities == 0), _reports)


def _dice(charities: np.ndarray, positions: np.ndarray, topic: str, seed: int) -> Dice:
    return Dice(charities * _MOST_ROWS + positions, topic, seed)


def _returns(charities: np.ndarray, years_ago: np.ndarray, seed: int) -> tuple[np.ndarray, ...]:
    """The year's end, the day of filing, income and spending, on which the three forms agree."""
    dice = _dice(charities, years_ago, "returns", seed)
    end = year_ends(charities, seed) - 365 * years_ago
    income, spending = (incomes(charities, seed) * (0.7 + 0.6 * dice.uniform()) for _ in range(2))
    return end, end + 60 + dice.below(250), income.astype(int), spending.astype(int)


def _history(charities: np.ndarray, years_ago: np.ndarray, seed: int) -> Columns:
    end, filed, income, spending = _returns(charities, years_ago, seed)
    dice = _dice(charities, years_ago, "history", seed)
    return {
        **keys(charities, linked=False),
        "fin_period_start_date": stamp(end - 364),
        "fin_period_end_date": stamp(end),
        "ar_cycle_reference": dated(end, "AR%y"),
        "reporting_due_date": stamp(end + 305),
        "date_annual_return_received": stamp(filed),
        "date_accounts_received": where(income > 5000, stamp(filed)),
        "total_gross_income": income,
        "total_gross_expenditure": spending,
        "accounts_qualified": only(income > 25_000, dice.chance(0.01)),
        "suppression_ind": dice.chance(0.001),
        "suppression_type": None,
    }


def _form(charities: np.ndarray, years_ago: np.ndarray, end: np.ndarray, filed: np.ndarray) -> Columns:
    return {
        **keys(charities, linked=False),
        "latest_fin_period_submitted_ind": years_ago == 0,
        "fin_period_order_number": years_ago + 1,
        "ar_cycle_reference": dated(end, "AR%y"),
        "fin_period_start_date": stamp(end - 364),
        "fin_period_end_date": stamp(end),
        "ar_due_date": stamp(end + 305),
        "ar_received_date": stamp(filed),
    }


def _part_a(charities: np.ndarray, years_ago: np.ndarray, seed: int) -> Columns:
    end, filed, income, spending = _returns(charities, years_ago, seed)
    dice = _dice(charities, years_ago, "part A", seed)
    columns = {**_form(charities, years_ago, end, filed), "total_gross_income": income}
    columns |= {"total_gross_expenditure": spending}
    columns |= {flag: only(dice.chance(0.5), dice.chance(0.3)) for flag in _PART_A_FLAGS.split()}
    for kind, share in (("contracts", 0.06), ("grants", 0.25)):
        has_some = dice.chance(share)
        columns[f"charity_receives_govt_funding_{kind}"] = has_some
        columns[f"count_govt_{kind}"] = only(has_some, 1 + dice.below(5, skew=3))
        columns[f"income_from_government_{kind}"] = only(has_some, dice.below(income // 2))
    for least, most in zip(_SALARY_BANDS, [*_SALARY_BANDS[1:], None], strict=True):
        band = f"{least + 1}_{most}" if most else f"over_{least}"
        columns[f"count_salary_band_{band}"] = only(income > 50 * least, 1 + dice.below(3))
    return columns | {"count_volunteers": only(dice.chance(0.9), dice.below(500, skew=5))}


def _part_b(charities: np.ndarray, years_ago: np.ndarray, seed: int) -> Columns:
    end, filed, income, _ = _returns(charities, years_ago, seed)
    dice = _dice(charities, years_ago, "part B", seed)
    is_group = dice.chance(0.3)
    return {
        **_form(charities, years_ago, end, filed),
        "income_total_income_and_endowments": income,
        **{column: dice.below(income, skew=2) * dice.chance(0.65) for column in _PART_B_POUNDS.split()},
        "count_employees": income // 60_000,
        "charity_only_accounts": ~is_group,
        "consolidated_accounts": is_group,
    }


def _causes(charities: np.ndarray, positions: np.ndarray, seed: int) -> Columns:
    causes = positions * 3 + _dice(charities, positions, "causes", seed).below(3, skew=2)
    return {
        **keys(charities),
        "classification_code": 101 + causes // 11 * 100 + causes % 11,
        "classification_type": pa.array(["What", "Who", "How"]).take(causes // 11),
        "classification_description": prose(Dice(np.arange(33), "causes", 0), 8).take(causes),
    }


def _areas(charities: np.ndarray, positions: np.ndarray, seed: int) -> Columns:
    dice = _dice(charities, positions, "areas", seed)
    is_region = (positions == 0) & dice.chance(0.3)
    area = pa.array(_AREAS).take((charities + positions) % len(_AREAS))
    return {
        **keys(charities),
        "geographic_area_type": where(is_region, "Region", "Local Authority"),
        "geographic_area_description": where(is_region, "Throughout England And Wales", area),
        "parent_geographic_area_type": where(has_parent := ~is_region & dice.chance(0.4), "Metropolitan Counties"),
        "parent_geographic_area_description": where(has_parent, "Greater London"),
        "welsh_ind": dice.chance(0.05),
    }


def _policies(charities: np.ndarray, positions: np.ndarray, seed: int) -> Columns:
    return {**keys(charities), "policy_name": pa.array(_POLICIES).take(positions)}


def _events(charities: np.ndarray, positions: np.ndarray, seed: int) -> Columns:
    dice = _dice(charities, positions, "events", seed)
    is_transfer, others = (positions > 0) & dice.chance(0.3), dice.below(charities + 1)
    later = where(is_transfer, dice.pick({"Asset transfer out": 2, "Asset transfer in": 1}), "Removed")
    return {
        **keys(charities),
        "charity_name": charity_names(charities, seed),
        "charity_event_order": positions + 1,
        "event_type": where(positions == 0, "Standard registration", later),
        "date_of_event": stamp(dice.days(1961, 2005) + 3650 * positions),
        "reason": where(positions > 0, dice.one_of(["Ceased to exist", "Removed by application", "Amalgamated"])),
        "assoc_organisation_number": only(is_transfer, others + 1),
        "assoc_registered_charity_number": only(is_transfer, charity_numbers(others)),
        "assoc_charity_name": where(is_transfer, charity_names(others, seed)),
    }


def _reports(charities: np.ndarray, positions: np.ndarray, seed: int) -> Columns:
    dice = _dice(charities, positions, "reports", seed)
    return {
        **keys(charities),
        "report_name": dice.one_of(["STATEMENT OF INQUIRY", "INTERIM MANAGER"], skew=2),
        "report_location": joined("https://www.example.org/government/news/new-charity-investigation-", charities),
        "date_published": stamp(dice.days(2015, 2025)),
    }
