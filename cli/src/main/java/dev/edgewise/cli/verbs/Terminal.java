package dev.edgewise.cli.verbs;

import dev.edgewise.api.Job;
import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.tables.output.SafeText;
import dev.edgewise.tables.output.TextTable;
import java.io.Console;
import java.io.PrintWriter;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Where a verb prints. Jobs' text passes through here, and must not steer the terminal. */
final class Terminal {
  /** For a {@code TextTable}, which makes its own cells safe. */
  final PrintWriter out;

  private final PrintWriter err;
  private @Nullable String lastNote; // Guarded by this.
  private @Nullable ProgressBar progress; // Guarded by this.

  Terminal(PrintWriter out, PrintWriter err) {
    this.out = out;
    this.err = err;
  }

  void line(String text) {
    out.println(SafeText.forTerminal(text));
  }

  /** Prints a table after a blank line, unless it has no rows. */
  void section(TextTable<?> table) {
    if (!table.isEmpty()) {
      out.println();
      table.print(out);
    }
  }

  void json(Object document) {
    out.println(Wire.tree(document).toPrettyString());
  }

  /** Prints on standard error, unless that would repeat the note before. */
  synchronized void note(String text) {
    if (!text.equals(lastNote)) {
      lastNote = text;
      if (progress != null) {
        progress.endLine();
      }
      err.println("edgewise: " + SafeText.forTerminal(text));
    }
  }

  ProgressBar progress() {
    return progress(console().isPresent());
  }

  synchronized ProgressBar progress(boolean redraws) {
    progress = new ProgressBar(err, redraws);
    return progress;
  }

  /** Says so if a job that was just sent had ended before. A new one is never final at once. */
  void noteIfResent(Job accepted) {
    if (accepted.state().isFinal()) {
      note(
          "job %s had already ended as %s, so nothing new was started"
              .formatted(accepted.id(), accepted.state().label()));
    }
  }

  /** Names the nodes that a change has not reached, if any. */
  void noteUnaware(List<String> nodes) {
    if (!nodes.isEmpty()) {
      note("these nodes will learn of it when they are back in reach: " + String.join(", ", nodes));
    }
  }

  /** Names the nodes that did not answer for a list, if any. */
  void noteIfPartial(List<String> nodes) {
    if (!nodes.isEmpty()) {
      note("the list may be out of date: no answer from " + String.join(", ", nodes));
    }
  }

  /** Names the homes whose jobs a verb could not act on or wait for, if any. */
  void noteSilentHomes(List<String> homes) {
    if (!homes.isEmpty()) {
      note("jobs may go on at these homes, which did not answer: " + String.join(", ", homes));
    }
  }

  /** Says why a job waits, if its home has given a reason. */
  void noteIfWaiting(Job job) {
    if (job.state() == JobState.QUEUED && job.reason() != null) {
      note(JobText.outcome(job));
    }
  }

  /** Returns the console if a person is at it, rather than a pipe or a file. */
  static Optional<Console> console() {
    return Optional.ofNullable(System.console()).filter(Terminal::isTerminal);
  }

  // From Java 22 on there may be a console although the input is a pipe.
  private static boolean isTerminal(Console console) {
    try {
      return (boolean) Console.class.getMethod("isTerminal").invoke(console);
    } catch (ReflectiveOperationException beforeJava22) {
      return true;
    }
  }
}
