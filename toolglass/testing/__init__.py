"""Tests of agents and forms: sets of questions, marking, and scorecards."""
