package dev.restmapper.mapping;

import com.google.common.base.Ascii;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;

/** Finds the names that a typing mistake could have come from. */
final class Spelling {
  private static final int MAX_NAME_LENGTH = 63;

  private Spelling() {}

  /** Returns the candidates at the least edit distance from a lower-case name, if that is small. */
  static <T> List<T> closest(String typed, List<T> candidates, Function<T, String> nameOf) {
    List<T> best = new ArrayList<>();
    if (typed.length() > MAX_NAME_LENGTH) {
      return best;
    }
    int limit = typed.length() < 6 ? 1 : 2;
    int[][] rows = new int[3][typed.length() + 1];
    for (T candidate : candidates) {
      int distance = distance(nameOf.apply(candidate), typed, limit, rows);
      if (distance < limit) {
        best.clear();
        limit = distance;
      }
      if (distance == limit) {
        best.add(candidate);
      }
    }
    return best;
  }

  /** Counts insertions, deletions, changes and swaps of neighbours, and gives up past the limit. */
  private static int distance(String name, String typed, int limit, int[][] rows) {
    if (Math.abs(name.length() - typed.length()) > limit) {
      return limit + 1;
    }
    Arrays.setAll(rows[0], j -> j);
    for (int i = 1; i <= name.length(); i++) {
      int[] row = rows[i % 3];
      int[] above = rows[(i + 2) % 3];
      char letter = Ascii.toLowerCase(name.charAt(i - 1));
      row[0] = i;
      int least = i;
      for (int j = 1; j <= typed.length(); j++) {
        int change = above[j - 1] + (letter == typed.charAt(j - 1) ? 0 : 1);
        row[j] = Math.min(change, Math.min(above[j], row[j - 1]) + 1);
        if (i > 1
            && j > 1
            && letter == typed.charAt(j - 2)
            && Ascii.toLowerCase(name.charAt(i - 2)) == typed.charAt(j - 1)) {
          row[j] = Math.min(row[j], rows[(i + 1) % 3][j - 2] + 1);
        }
        least = Math.min(least, row[j]);
      }
      if (least > limit) {
        return least;
      }
    }
    return rows[name.length() % 3][typed.length()];
  }
}
