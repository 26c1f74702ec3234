package dev.edgewise.node.drivers;

import java.io.InputStream;
import java.io.OutputStream;

/** A process that this one has started, as the leader of a new session. */
interface Child {
  long pid();

  /** Returns its standard input. */
  OutputStream input();

  /** Returns its standard output and standard error, merged. */
  InputStream output();

  /** Blocks, and returns the exit code, which is 128 plus the signal if one killed it. */
  int awaitExit();

  boolean isAlive();
}
