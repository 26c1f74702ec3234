package dev.edgewise.api.internal.format;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** Copies files of any size. The JDK's own copy makes two system calls for every 8 KB. */
public final class Streams {
  private static final int BUFFER_BYTES = 128 << 10;

  private Streams() {}

  public static void copy(InputStream from, OutputStream to) throws IOException {
    byte[] buffer = new byte[BUFFER_BYTES];
    int count;
    do {
      count = from.readNBytes(buffer, 0, buffer.length);
      to.write(buffer, 0, count);
    } while (count == buffer.length);
  }

  public static void copy(Path from, OutputStream to) throws IOException {
    try (InputStream content = Files.newInputStream(from)) {
      copy(content, to);
    }
  }
}
