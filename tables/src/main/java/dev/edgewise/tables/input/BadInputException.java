package dev.edgewise.tables.input;

import java.io.EOFException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.zip.ZipException;

/** Input that the user must correct. The message says where the trouble is and what it is. */
public final class BadInputException extends RuntimeException {
  private static final int QUOTED_CHARS = 40;

  public BadInputException(String message) {
    super(message);
  }

  public BadInputException(String message, Throwable cause) {
    super(message, cause);
  }

  public static BadInputException at(Path file, long line, String cause) {
    return new BadInputException("%s, line %d: %s".formatted(file, line, cause));
  }

  /** A value from the input, short enough for a message. */
  public static String quote(String value) {
    return "'"
        + (value.length() > QUOTED_CHARS ? value.substring(0, QUOTED_CHARS) + "..." : value)
        + "'";
  }

  /** The cause of an I/O failure, in a user's words. */
  public static String describe(IOException failure) {
    if (failure instanceof NoSuchFileException) {
      return "no such file or directory";
    }
    if (failure instanceof AccessDeniedException) {
      return "permission denied";
    }
    if (failure instanceof EOFException) {
      return "the gzip data ends early, so the file is cut short";
    }
    if (failure instanceof ZipException) {
      return "the gzip data is damaged (" + failure.getMessage() + ")";
    }
    return String.valueOf(
        failure instanceof FileSystemException system ? system.getReason() : failure.getMessage());
  }
}
