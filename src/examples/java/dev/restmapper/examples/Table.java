package dev.restmapper.examples;

import com.google.common.base.CharMatcher;
import com.google.common.base.Strings;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Text in aligned columns. */
final class Table {
  /** A longer cell pushes the rest of its own row along, and widens no other. */
  private static final int WIDEST_COLUMN = 100;

  private final List<List<String>> rows = new ArrayList<>();
  private final int[] widths;

  Table(String... headings) {
    widths = new int[headings.length];
    add(headings);
  }

  /** Keeps text from a file or a server on one line, with no control characters for a terminal. */
  static String oneLine(String text) {
    return CharMatcher.javaIsoControl().or(CharMatcher.is(' ')).trimAndCollapseFrom(text, ' ');
  }

  void add(String... cells) {
    List<String> row = Stream.of(cells).map(Table::oneLine).toList();
    Arrays.setAll(widths, i -> Math.max(widths[i], Math.min(WIDEST_COLUMN, row.get(i).length())));
    rows.add(row);
  }

  void print(PrintStream out) {
    for (List<String> row : rows) {
      out.println(
          IntStream.range(0, widths.length)
              .mapToObj(column -> Strings.padEnd(row.get(column), widths[column], ' '))
              .collect(Collectors.joining("   "))
              .stripTrailing());
    }
  }
}
