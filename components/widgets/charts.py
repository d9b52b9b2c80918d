"""Charts of named values."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

COLOUR, GREY = "#17808e", "#7b878c"


def show_bars(values: Mapping[str, float], description: str) -> None:
    """Show a bar chart in the order given, with each bar's number beside it."""
    domain = [min([0, *values.values()]), max([0, *values.values()]) * 1.25]
    chart = {
        "transform": [{"calculate": "max(datum.Value, 0)", "as": "End"}],
        "encoding": {
            "y": {"field": "Name", "type": "nominal", "sort": None, "title": None, "axis": {"labelLimit": 200}},
            "x": {"field": "Value", "type": "quantitative", "axis": None, "scale": {"domain": domain}},
        },
        "layer": [
            {"mark": {"type": "bar", "color": COLOUR, "cornerRadiusEnd": 3}},
            {
                "mark": {"type": "text", "align": "left", "dx": 5, "fontSize": 13, "color": GREY},
                "encoding": {"x": {"field": "End"}, "text": {"field": "Value", "format": ",.2~f"}},
            },
        ],
    }
    _show(values, chart, 30 + 28 * len(values), description)


def _show(values: Mapping[str, float], chart: dict[str, Any], height: int, description: str) -> None:
    st.vega_lite_chart({"Name": list(values), "Value": list(values.values())}, chart, height=height, alt=description)
