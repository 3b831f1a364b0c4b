import platform

import pytest

from bneat.study.running import provenance


def describe(monkeypatch, cpuinfo):
    monkeypatch.setattr(provenance.Path, "read_text", lambda _: cpuinfo)
    return provenance.processor_name()


def test_two_generations_of_a_processor_that_share_a_name_are_told_apart(monkeypatch):
    cpuinfo = "processor\t: 0\ncpu family\t: {}\nmodel\t\t: {}\nmodel name\t: AMD EPYC\nstepping\t: 1\n"
    assert describe(monkeypatch, cpuinfo.format(23, 49)) == "AMD EPYC (family 23, model 49)"
    assert describe(monkeypatch, cpuinfo.format(25, 17)) == "AMD EPYC (family 25, model 17)"


@pytest.mark.parametrize(
    ("cpuinfo", "name"),
    [("model name\t: ARMv8 Processor rev 1\n", "ARMv8 Processor rev 1"), ("", platform.machine())],
)
def test_a_processor_without_family_and_model_keeps_its_plain_name(monkeypatch, cpuinfo, name):
    assert describe(monkeypatch, cpuinfo) == name
