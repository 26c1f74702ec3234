package dev.edgewise.tables.input;

/**
 * Hears how far a long run has come. It is called often, on the running thread, and must be cheap.
 */
public interface Progress {
  Progress SILENT = (stage, done, total) -> {};

  /** The total is 0 when it is not known. */
  void report(String stage, long done, long total);
}
