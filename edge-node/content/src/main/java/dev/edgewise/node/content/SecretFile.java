package dev.edgewise.node.content;

import dev.edgewise.api.ByteSize;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;

/** A text file that holds a secret. Reading it blocks, and no failure shows its content. */
public record SecretFile(Path path) {
  private static final int MAX_BYTES = 64 << 10;

  /** Returns its only line, which must match the pattern. The form says that in words. */
  String line(String pattern, String form) throws IOException {
    List<String> lines = lines();
    if (lines.size() != 1 || !lines.get(0).matches(pattern)) {
      throw mistake("must have one line, with " + form);
    }
    return lines.get(0);
  }

  /** Returns the lines that are not blank, without the white space around them. */
  List<String> lines() throws IOException {
    return text()
        .replaceFirst("^\\uFEFF", "")
        .lines()
        .map(String::strip)
        .filter(line -> !line.isEmpty())
        .toList();
  }

  IOException mistake(String what) {
    return new IOException("cache.credentials: " + path + " " + what);
  }

  private String text() throws IOException {
    try {
      BasicFileAttributes file = Files.readAttributes(path, BasicFileAttributes.class);
      if (file.isRegularFile() && file.size() <= MAX_BYTES) {
        return Files.readString(path);
      }
    } catch (NoSuchFileException e) {
      throw mistake("does not exist");
    } catch (AccessDeniedException e) {
      throw mistake("may not be read by the node's user");
    } catch (CharacterCodingException e) {
      throw mistake("must be saved as UTF-8");
    } catch (IOException e) {
      throw mistake("cannot be read: " + e.getMessage());
    }
    throw mistake("must be a plain file of at most " + new ByteSize(MAX_BYTES));
  }

  @Override
  public String toString() {
    return path.toString();
  }
}
