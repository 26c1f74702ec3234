package dev.edgewise.api.internal;

import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Locale;

/** Finds what someone meant to type. */
public final class Spelling {
  private static final int LONGEST_COMPARED = 64;

  private Spelling() {}

  public static String nearest(String typed, Collection<String> valid) {
    String plain =
        typed.substring(0, Math.min(typed.length(), LONGEST_COMPARED)).toLowerCase(Locale.ROOT);
    return Collections.min(
        valid, Comparator.comparingDouble(name -> distance(plain, name.toLowerCase(Locale.ROOT))));
  }

  // The share of letters outside the longest common subsequence, which ranks "cmd" near "command".
  private static double distance(String a, String b) {
    int[][] common = new int[a.length() + 1][b.length() + 1];
    for (int i = 1; i <= a.length(); i++) {
      for (int j = 1; j <= b.length(); j++) {
        common[i][j] =
            a.charAt(i - 1) == b.charAt(j - 1)
                ? common[i - 1][j - 1] + 1
                : Math.max(common[i - 1][j], common[i][j - 1]);
      }
    }
    return 1 - 2.0 * common[a.length()][b.length()] / (a.length() + b.length());
  }
}
