"""Whole jobs, from input files to outputs and reports. Each command calls one."""
