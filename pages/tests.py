"""How often is an agent right, and did a change help?"""

from components.testing.page import show_tests_page

show_tests_page()
