package dev.edgewise.api.internal.format;

import java.util.BitSet;
import java.util.List;

/**
 * A path that may have a shell's wildcards: {@code *}, {@code ?} and {@code [a-z]} within a part,
 * and {@code **} for any number of parts. None matches a leading dot. A directory that matches
 * stands for all that is in it. Any text is a pattern, and what is no wildcard matches itself.
 */
public final class FilePattern {
  // No regular expressions, since users write these and an event loop matches them.

  private static final String ANY_DEPTH = "**";

  private final List<String> parts;

  public FilePattern(String text) {
    this.parts = List.of(text.split("/", -1));
  }

  public static boolean hasWildcards(String text) {
    int bracket = text.indexOf('[');
    return text.indexOf('*') >= 0
        || text.indexOf('?') >= 0
        || (bracket >= 0 && endOfSet(text, bracket) >= 0);
  }

  /** Returns the directories before the first wildcard, each with its slash. */
  public static String fixedStart(String text) {
    int end = 0;
    for (int slash = text.indexOf('/');
        slash >= 0 && !hasWildcards(text.substring(end, slash));
        slash = text.indexOf('/', end)) {
      end = slash + 1;
    }
    return text.substring(0, end);
  }

  /** Returns whether it matches the path, or a directory above it. */
  public boolean selects(String path) {
    return after(path).isMatch();
  }

  /** Returns whether it selects the path, or could select something below it. */
  public boolean reaches(String path) {
    return !after(path).isDeadEnd();
  }

  Progress start() {
    BitSet first = new BitSet();
    first.set(0);
    return new Progress(first);
  }

  Progress after(String path) {
    Progress progress = start();
    for (String part : path.split("/", -1)) {
      progress = progress.enter(part);
    }
    return progress;
  }

  /** How far the parts of a path have led. */
  final class Progress {
    /** The indexes of the parts of the pattern that may come next. */
    private final BitSet next;

    private Progress(BitSet next) {
      this.next = next;
      for (int at = next.nextSetBit(0); at >= 0 && at < parts.size(); ) {
        if (parts.get(at).equals(ANY_DEPTH)) {
          next.set(at + 1);
        }
        at = next.nextSetBit(at + 1);
      }
    }

    boolean isMatch() {
      return next.get(parts.size());
    }

    boolean isDeadEnd() {
      return next.isEmpty();
    }

    Progress enter(String name) {
      if (isMatch() || isDeadEnd()) {
        return this;
      }
      BitSet then = new BitSet();
      for (int at = next.nextSetBit(0); at >= 0; at = next.nextSetBit(at + 1)) {
        String part = parts.get(at);
        if (matches(part, name)) {
          then.set(part.equals(ANY_DEPTH) ? at : at + 1);
        }
      }
      return new Progress(then);
    }
  }

  private static boolean matches(String part, String name) {
    if (part.equals(name)) {
      return true;
    }
    if (name.startsWith(".") && !part.startsWith(".")) {
      return false;
    }
    int at = 0;
    int afterStar = -1;
    int starEnd = 0;
    for (int read = 0; read < name.length(); ) {
      int letter = name.codePointAt(read);
      if (part.startsWith("*", at)) {
        afterStar = ++at;
        starEnd = read;
        continue;
      }
      at = step(part, at, letter);
      if (at >= 0) {
        read += Character.charCount(letter);
      } else if (afterStar >= 0) {
        // Only the latest star ever needs to take more.
        at = afterStar;
        starEnd = name.offsetByCodePoints(starEnd, 1);
        read = starEnd;
      } else {
        return false;
      }
    }
    return part.chars().skip(at).allMatch(rest -> rest == '*');
  }

  /** Returns where the part goes on if it takes the letter here, or else -1. */
  private static int step(String part, int at, int letter) {
    if (at == part.length()) {
      return -1;
    }
    int wanted = part.codePointAt(at);
    int end = wanted == '[' ? endOfSet(part, at) : -1;
    if (end >= 0) {
      return isInSet(part.substring(at + 1, end), letter) ? end + 1 : -1;
    }
    return wanted == '?' || wanted == letter ? at + Character.charCount(wanted) : -1;
  }

  // As in a shell, a closing bracket that comes first is a member.
  private static int endOfSet(String text, int bracket) {
    return text.indexOf(']', bracket + (isNegated(text, bracket + 1) ? 3 : 2));
  }

  private static boolean isNegated(String text, int at) {
    return text.startsWith("!", at) || text.startsWith("^", at);
  }

  private static boolean isInSet(String set, int letter) {
    boolean negated = isNegated(set, 0);
    int[] members = set.codePoints().skip(negated ? 1 : 0).toArray();
    for (int at = 0; at < members.length; at++) {
      int low = members[at];
      if (at + 2 < members.length && members[at + 1] == '-') {
        at += 2;
      }
      if (low <= letter && letter <= members[at]) {
        return !negated;
      }
    }
    return negated;
  }
}
