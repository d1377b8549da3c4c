"""The limit on a template's work."""

import tracemalloc

import pytest
from jinja2 import Environment

from lm_eval_tasks.benchmarks.custom.template import Template
from lm_eval_tasks.errors import LogicError

FIELDS = {"id": "q1", "text": "All cats purr.\nTom is a cat.", "options": ["A) Yes", "B) No"]}
BIG = "{% set big = 'a\\n' * 50000 %}"
DOUBLE = (
    "{%% set n = namespace(x=%s) %%}{%% for _ in range(60) %%}{%% set n.x = %s %%}{%% endfor %%}"
)


@pytest.mark.parametrize(
    "source",
    [
        "{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}",
        BIG + "{% for a in big %}{% for b in big if false %}{% endfor %}{% endfor %}",
        "{% macro f(n) %}{{ f(n - 1) ~ f(n - 1) if n else '' }}{% endmacro %}{{ f(50) }}",
        "{% macro f() %}{{ f() }}{% endmacro %}{{ f() }}",
        "{% for a in [1, 2] recursive %}{{ loop([1, 2]) }}{% endfor %}",
        "{% set x %}{% for a in range(9999) %}" + "x" * 9999 + "{% endfor %}{% endset %}",
        DOUBLE % ("text", "n.x ~ n.x"),
        DOUBLE % ("text", "n.x + n.x"),
        DOUBLE % ("1", "[n.x, n.x]"),
        DOUBLE % ("3", "n.x * n.x"),
        "{{ [[text] * 9999] * 9999 }}",
        "{{ 'a' | center(999999999) }}",
        "{{ text.ljust(999999999) }}",
        "{{ (text | attr('zfill'))(999999999) }}",
        "{{ options | map('center', 999999999) | first }}",
        "{% filter indent(width=999999999) %}a\nb{% endfilter %}",
        "{{ '\t'.expandtabs(999999999) }}",
        "{{ '%999999999s' % text }}",
        "{{ '%(a).999999999f' | format(a=1.0) }}",
        "{{ '%*s' % (999999999, text) }}",
        "{{ '{:>999999999}'.format(text) }}",
        "{{ '{:{}{}}'.format(text, 99999, 9999) }}",
        "{{ '{a:999999999}'.format_map({'a': 1}) }}",
        "{{ options | batch(999999999, 'x') | list }}",
        "{{ options | slice(999999999) | list }}",
        "{{ options | tojson(indent=999999999) }}",
        "{{ 1.5 | round(999999999, 'ceil') }}",
        BIG + "{{ big | replace('a', big) }}",
        BIG + "{{ big.replace('', big) }}",
        BIG + "{{ big | join(big) }}",
        BIG + "{{ big.join(big) }}",
        BIG + "{{ big | indent(big) }}",
        BIG + "{{ big | wordwrap(1, wrapstring=big) }}",
        BIG + "{{ big.translate({97: big}) }}",
    ],
)
def test_endless_work_is_refused_before_it_takes_memory(source):
    tracemalloc.start()
    try:
        with pytest.raises(LogicError, match=r"at most [\d,]+ steps|no product above|too deeply"):
            Template("{{ id }}" + source, ()).render(FIELDS)
        assert tracemalloc.get_traced_memory()[1] < 50e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    "source",
    [
        "{% for o in options if o %}{{ loop.index }}/{{ loop.length }} {{ o[3:] }}{% endfor %}",
        "{% for k, v in {'a': text}.items() %}{{ k ~ v }}{% else %}none{% endfor %}",
        "{{ text | replace('\n', ' ') | wordwrap(9) | indent(2) | center(80) }}{{ '=' * 9 }}",
        "{{ options | map('lower') | select('ne', '') | join(', ') }} {{ '/'.join(options) }}",
        "{{ '%5s %d%%' % (id, 7 % 4) }} {{ '{:>{}} {a}'.format(id, 6, a=2) }} {{ 3 is odd }}",
        "{{ hint | default('none') }}{% if hint is defined %}{{ hint }}{% endif %}",
        "{% macro m(a, b=1) %}{{ a }}{{ caller() }}{% endmacro %}{% call m(id) %}!{% endcall %}",
        "{% set n = namespace(a=0) %}{% set n.a = n.a + 1 %}{% set a, b = options %}{{ n.a ~ b }}",
        "{% filter upper|trim %} {{ text }}{% endfilter %}{% set x | title %}a{% endset %}{{ x }}",
        "{% with a = options | tojson(2) %}{{ a }}{% endwith %}{% raw %}{{ b }}{% endraw %}",
        "{% autoescape true %}<b>{{ '<' ~ id }}{{ '<' | safe ~ '>' }}{% endautoescape %}",
        "{% for o in options %}{{ loop.cycle('x', 'y') }}{{ o.split()[0].strip(')') }}{% endfor %}",
        "{{ options | batch(3, '-') | list }} {{ options | map('length') | sum }} {{ text[::-1] }}",
    ],
)
def test_counting_changes_no_text(source):
    source = "{{ id }}" + source
    assert Template(source, ()).render(FIELDS) == Environment().from_string(source).render(FIELDS)


def test_each_problem_has_the_whole_limit_and_may_be_long():
    template = Template("{{ text | trim | replace('cat', 'dog') }}", ())
    for _ in range(5):
        assert template.render(FIELDS | {"text": "A cat. " * 50_000}).count("dog") == 50_000
