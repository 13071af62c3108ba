import numpy as np
import pandas as pd
import pytest

from survalid.datasets.cohort import select
from survalid.datasets.ref import DatasetRef
from survalid.datasets.summary import summarise
from survalid.errors import InputError


@pytest.fixture
def choose(read):
    return lambda table, **fields: select(read(table), DatasetRef(**fields))


def relabel(base, event, censored):
    return base.assign(status=np.where(base.status, event, censored))


def test_missing_is_never_read_as_censored(choose, base):
    table = base.astype(object)
    table.loc[0, "time"], table.loc[1, "status"], table.loc[2, "time"] = "", "NA", "[Not Available]"
    cohort = choose(table)
    assert (len(cohort.patients), cohort.event.sum()) == (37, 27)
    assert cohort.warnings == [
        "Left out 2 (no follow-up time): 'P01', 'P03'.",
        "Left out 1 (no status): 'P02'.",
    ]


@pytest.mark.parametrize(
    ("event", "censored"),
    [
        ("1:DECEASED", "0:LIVING"),
        ("1:DEAD WITH TUMOR", "0:ALIVE OR DEAD TUMOR FREE"),
        ("Dead", "Alive"),
        ("TRUE", "FALSE"),
        ("yes", "no"),
        ("event", "censored"),
        ("1.0", "0.0"),
    ],
)
def test_known_labels_are_coded_and_the_choice_is_recorded(choose, base, event, censored):
    cohort = choose(relabel(base, event, censored))
    assert cohort.event.tolist() == base.status.astype(bool).tolist()
    assert cohort.ref.event_value == event.removesuffix(".0")


def test_letter_case_does_not_matter(choose, base):
    table = relabel(base, "Dead", "alive").rename(columns=str.upper)
    table.loc[1, "STATUS"] = "DEAD"
    assert choose(table, time="time", event="Status", event_value="dead").event.sum() == 30


def test_unknown_labels_are_refused_by_name(choose, base):
    table = relabel(base, "Dead", "ALIVE OR DEAD TUMOR FREE")
    with pytest.raises(InputError, match="meaning of 'ALIVE OR DEAD TUMOR FREE'"):
        choose(table)
    assert choose(table, event_value="Dead").event.sum() == 30
    slip = relabel(base, "Dead", "Alive")
    slip.loc[0, "status"] = "Daed"
    with pytest.raises(InputError, match="also holds 'Daed'"):
        choose(slip, event_value="Dead")
    assert choose(slip, event_value=["Dead", "Daed"]).event.sum() == 30
    assert choose(slip, event_value="Dead", censored_values=["Alive", "Daed"]).event.sum() == 29
    with pytest.raises(InputError, match="has no status '1'"):
        choose(slip, event_value=1)


@pytest.mark.parametrize(("levels", "events"), [([1, 2], 20), ([0, 1, 2, 0], 10)])
def test_the_user_says_which_number_is_the_event(choose, base, levels, events):
    table = base.assign(status=np.resize(levels, 40))
    with pytest.raises(InputError, match="Set event_value") as refusal:
        choose(table)
    assert refusal.value.field == "dataset.event_value"
    assert choose(table, event_value=2).event.sum() == events


@pytest.mark.parametrize("name", ["censored", "cens", "OS_censor", "alive", "status (1=alive)"])
def test_a_flag_whose_name_has_two_senses_is_asked_about(read, choose, base, name):
    table = base.rename(columns={"status": name})
    with pytest.raises(InputError, match="some files mark the events and others"):
        choose(table, event=name)
    proposal = summarise(read(table)).outcome
    assert (proposal.events, proposal.problem_field) == (None, "dataset.event_value")
    assert [(level.value, level.count) for level in proposal.statuses] == [("1", 30), ("0", 10)]
    assert choose(table, event_value=0).event.sum() == 10


def test_a_negative_time_is_refused_and_zero_is_kept(choose, base):
    assert choose(base.assign(time=base.time - 1)).time[0] == 0
    with pytest.raises(InputError, match=r"'P01' \(line 2\) a negative follow-up time, -1"):
        choose(base.assign(time=base.time - 2))
    with pytest.raises(InputError, match=r"'>5' for patient 'P05' \(line 6\)"):
        choose(base.assign(time=base.time.replace(5, ">5")))


@pytest.mark.parametrize(
    ("time", "event", "unit"),
    [
        ("OS_MONTHS", "OS_STATUS", "month"),
        ("OS.time", "OS", None),
        ("_OS", "_OS_IND", None),
        ("Survival (years)", "Vital status", "year"),
        ("futime", "fustat", None),
        ("t.dmfs", "e.dmfs", None),
        ("rfsDays", "relapse", "day"),
        ("follow_up_weeks", "death", "week"),
    ],
)
def test_the_outcome_is_found_under_its_usual_names(choose, base, time, event, unit):
    cohort = choose(base.rename(columns={"time": time, "status": event}).assign(er_status=1))
    assert (cohort.ref.time, cohort.ref.event, cohort.time_unit) == (time, event, unit)
    assert cohort.features == ["marker"]


def test_two_endpoints_are_proposed_but_never_guessed(read, choose, base):
    table = base.rename(columns={"time": "efs_days"}).assign(os_days=50, os_status=1)
    with pytest.raises(InputError, match="Say which outcome"):
        choose(table)
    assert choose(table, time="efs_days").ref.event == "status"
    assert choose(table, event="os_status").ref.time == "os_days"
    proposal = summarise(read(table)).outcome
    assert (proposal.choice["time"], proposal.events, len(proposal.doubts)) == ("os_days", 40, 1)
    with pytest.raises(InputError, match="Say which outcome"):
        choose(table.drop(columns="os_status"), time="os_days")


def test_of_two_columns_with_one_name_neither_is_preferred(choose):
    table = "id,time,status,status,x\nA,5,1,0,2.5\nB,6,0,1,3\n"
    with pytest.raises(InputError, match="Say which outcome"):
        choose(table)
    assert choose(table, event="status [2]").event.tolist() == [False, True]


def test_an_unknown_unit_is_asked_for_only_when_needed(choose, base):
    with pytest.raises(InputError, match="set time_unit"):
        choose(base).duration("5 years")
    assert choose(base, time_unit="months").duration("5 years") == pytest.approx(60)


@pytest.mark.parametrize("form", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d-%b-%Y"])
def test_follow_up_from_two_dates(choose, base, form):
    start = pd.Series(pd.date_range("2019-12-20", periods=40, freq="9D"))
    end = start + pd.to_timedelta(base.time, "D")
    dates = {"surgery_date": start.dt.strftime(form), "last_seen": end.dt.strftime(form)}
    table = base.drop(columns="time").assign(**dates)
    cohort = choose(table)
    assert (cohort.time.tolist(), cohort.time_unit) == (base.time.tolist(), "day")
    assert choose(table, time_unit="weeks").time[6] == pytest.approx(1)


def test_dates_that_read_two_ways_are_asked_about(choose):
    table = "id,start_date,end_date,status,x\nA,01/02/2020,01/03/2020,1,5\n"
    with pytest.raises(InputError, match="Set date_order"):
        choose(table)
    assert choose(table, date_order="day-first").time.tolist() == [29]
    assert choose(table, date_order="month-first").time.tolist() == [1]
    with pytest.raises(InputError, match="'31/02/2020' in 'end_date'"):
        choose(table.replace("01/03", "31/02"))


def test_the_censored_take_their_time_from_the_last_contact(choose, base):
    table = relabel(base, "Dead", "Alive").rename(columns={"time": "days_to_death"})
    table["days_to_death"] = base.time.where(base.status == 1)
    with pytest.raises(InputError, match="blank for every censored patient"):
        choose(table)
    table["days_to_last_follow_up"] = base.time - base.status
    assert choose(table).time.tolist() == base.time.tolist()


def test_a_date_of_death_can_stand_for_the_status(choose):
    table = "id,dx,died,seen,x\nA,2020-01-01,2020-01-11,,5\nB,2020-01-01,,2020-02-01,6\n"
    cohort = choose(table, start_date="dx", end_date="died", last_contact="seen", event="died")
    assert (cohort.time.tolist(), cohort.event.tolist()) == ([10, 31], [True, False])


def test_the_filled_in_choice_gives_the_same_cohort_again(read, base):
    table = relabel(base, "Dead", "Alive")
    table.loc[0, "status"] = "Deceased"
    data = read(table)
    proposal = summarise(data).outcome
    assert proposal.choice["event_value"] == ["Dead", "Deceased"]
    assert select(data, DatasetRef(**proposal.choice)).event.sum() == proposal.curve.events == 30
