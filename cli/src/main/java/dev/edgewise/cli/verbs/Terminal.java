package dev.edgewise.cli.verbs;

import dev.edgewise.api.internal.Wire;
import dev.edgewise.tables.output.SafeText;
import java.io.PrintWriter;
import org.jspecify.annotations.Nullable;

/** Where a verb prints. Jobs' text passes through here, and must not steer the terminal. */
final class Terminal {
  private final PrintWriter out;
  private final PrintWriter err;
  private @Nullable String lastNote; // Guarded by this.

  Terminal(PrintWriter out, PrintWriter err) {
    this.out = out;
    this.err = err;
  }

  void line(String text) {
    out.println(SafeText.forTerminal(text));
  }

  void json(Object document) {
    out.println(Wire.tree(document).toPrettyString());
  }

  /** Prints on standard error, unless that would repeat the note before. */
  synchronized void note(String text) {
    if (!text.equals(lastNote)) {
      lastNote = text;
      err.println("edgewise: " + SafeText.forTerminal(text));
    }
  }
}
