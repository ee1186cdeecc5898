package io.dueloop.sim.internal.disk;

import io.dueloop.sim.internal.events.Draws;

/** What is wrong with a disk for a time. It decides the fate of each of the owner's calls. */
public abstract sealed class Defect {
  enum Call {
    FORCE,
    /** A write, a truncation, a rename or a deletion. */
    CHANGE,
    CREATE,
    /** A read, or the opening of a file. */
    READ
  }

  static final String NO_SPACE = "No space left on device";

  final Draws draws;

  /** It has begun within a call, which it has yet to see. */
  private boolean aimed;

  private Defect(Draws draws, boolean aimed) {
    this.draws = draws;
    this.aimed = aimed;
  }

  /** Returns whether the call fails with {@link #reason}. */
  final boolean fails(Call call, Inode inode) {
    boolean isTarget = aimed;
    aimed = false;
    return fails(call, inode, isTarget);
  }

  abstract boolean fails(Call call, Inode inode, boolean isTarget);

  /** In the words of Linux. */
  abstract String reason();

  /** For how many bytes there is room, of those by which a write would grow its file. */
  int room(int wanted) {
    return wanted;
  }

  /** Fails the first call of the sorts that it strikes, and some or all of the later ones. */
  public static final class Errors extends Defect {
    private final boolean strikesChanges;
    private final boolean strikesReads;
    private final int oneFailsIn;
    private boolean hasStruck;

    public Errors(Draws draws, boolean aimed) {
      super(draws, aimed);
      strikesChanges = draws.oneIn(2);
      strikesReads = strikesChanges && draws.oneIn(2);
      oneFailsIn = (int) draws.spread(1, 15);
    }

    @Override
    boolean fails(Call call, Inode inode, boolean isTarget) {
      boolean canStrike =
          switch (call) {
            case FORCE -> !inode.lastForceFailed;
            case CHANGE, CREATE -> strikesChanges || isTarget;
            case READ -> strikesReads;
          };
      boolean fails = canStrike && (!hasStruck || draws.oneIn(oneFailsIn));
      hasStruck |= fails;
      return fails;
    }

    @Override
    String reason() {
      return "Input/output error";
    }
  }

  /** Has room for no write that grows a file, but now and then for a part of one. */
  public static final class Full extends Defect {
    private final boolean strikesCreations;
    private boolean hasJustCut;

    public Full(Draws draws, boolean aimed) {
      super(draws, aimed);
      strikesCreations = draws.oneIn(2);
    }

    @Override
    boolean fails(Call call, Inode inode, boolean isTarget) {
      return call == Call.CREATE && (strikesCreations || isTarget);
    }

    @Override
    String reason() {
      return NO_SPACE;
    }

    @Override
    int room(int wanted) {
      hasJustCut = !hasJustCut && wanted > 1 && !draws.oneIn(3);
      return hasJustCut ? (int) draws.between(1, wanted - 1) : 0;
    }
  }
}
