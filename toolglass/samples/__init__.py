"""The Support agent's sample files. The shop, its policy and its customers are made up."""

from pathlib import Path

POLICY, ORDERS, CUSTOMERS = "returns-policy.md", "orders.csv", "customers.csv"


def sample_text(name: str) -> str:
    return Path(__file__).with_name(name).read_text("utf-8")
