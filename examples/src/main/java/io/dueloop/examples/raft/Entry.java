package io.dueloop.examples.raft;

/** One line of the log: a command for the {@link Store}, and the term in which a leader took it. */
record Entry(int term, String command) {}
