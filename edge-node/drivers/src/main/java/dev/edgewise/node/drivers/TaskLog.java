package dev.edgewise.node.drivers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;

/** Where a task's output goes. No write fails. Any thread but the loop may write. */
abstract sealed class TaskLog extends OutputStream permits LogWriter, InstanceLog {
  @Override
  public abstract void write(byte[] bytes, int offset, int length);

  /** Adds a short line from Edgewise itself, also past any limit. */
  abstract void note(String text);

  @Override
  public abstract void close();

  @Override
  public final void write(int oneByte) {
    write(new byte[] {(byte) oneByte}, 0, 1);
  }

  final void line(String text) {
    byte[] bytes = (text + "\n").getBytes(UTF_8);
    write(bytes, 0, bytes.length);
  }

  static String traceOf(Throwable thrown) {
    StringWriter trace = new StringWriter();
    thrown.printStackTrace(new PrintWriter(trace));
    return trace.toString().stripTrailing();
  }
}
