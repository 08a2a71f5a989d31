"""How a setting is declared and checked, and the groups of them that several layers share."""
