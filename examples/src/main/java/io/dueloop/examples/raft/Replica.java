package io.dueloop.examples.raft;

/** The log, how much of it is committed, and the store to which that much has been applied. */
final class Replica {
  final Log log;
  final Store store = new Store();
  private int commit;

  Replica(Log log) {
    this.log = log;
  }

  int commit() {
    return commit;
  }

  /** Applies the first entry that was not yet committed, and returns its reply. */
  String commitNext() {
    return store.apply(log.get(++commit).command());
  }
}
