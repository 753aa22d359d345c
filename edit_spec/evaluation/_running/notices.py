"""The things that a run counts, in order to tell the user."""

import enum


class Notice(enum.Enum):
    EXCERPT_ONLY = enum.auto()
    REUSED_ANSWER = enum.auto()
    NO_LOGPROBS = enum.auto()
    SPECULATED = enum.auto()
    DROPPED_CONTEXT = enum.auto()
    DROPPED_SCORE = enum.auto()
    OTHER_PROMPT = enum.auto()
    ERROR_REPLY = enum.auto()
    OUT_OF_REACH = enum.auto()
    LEFT_ALONE = enum.auto()
    LEFT_OUT = enum.auto()
    UNHELPFUL = enum.auto()
    SECRET_ANSWER = enum.auto()
    SECRET_EXCERPT = enum.auto()
    NO_GRAMMAR = enum.auto()
    NO_SERVER = enum.auto()
    NO_DEFINITIONS = enum.auto()
