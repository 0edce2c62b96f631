package dev.restmapper.bench;

import java.util.List;
import java.util.Locale;
import java.util.Map;

/** A bar chart on a logarithmic scale, as SVG. */
final class Chart {
  private static final int LEFT = 300;
  private static final int DECADE = 62;

  private Chart() {}

  static String of(String title, Map<String, Double> nanosByLabel) {
    int height = 70 + 26 * nanosByLabel.size();
    StringBuilder svg =
        new StringBuilder(
            format(
                "<svg xmlns='http://www.w3.org/2000/svg' width='800' height='%d' font-family='sans-serif' font-size='13'>\n",
                height));
    svg.append(
        format(
            "<rect width='800' height='%d' fill='white'/>\n<text x='10' y='22' font-weight='bold'>%s</text>\n",
            height, title));
    List<String> ticks = List.of("1 ns", "10 ns", "100 ns", "1 µs", "10 µs", "100 µs", "1 ms");
    for (int i = 0; i < ticks.size(); i++) {
      int x = LEFT + i * DECADE;
      svg.append(
          format(
              "<path d='M%d 34V%d' stroke='#ddd'/><text x='%d' y='%d' text-anchor='middle' fill='#555'>%s</text>\n",
              x, height - 26, x, height - 10, ticks.get(i)));
    }
    int y = 40;
    for (var bar : nanosByLabel.entrySet()) {
      double width = DECADE * Math.log10(Math.max(1, bar.getValue()));
      svg.append(
          format(
              "<text x='%d' y='%d' text-anchor='end'>%s</text>", LEFT - 8, y + 14, bar.getKey()));
      svg.append(
          format(
              "<rect x='%d' y='%d' width='%.0f' height='18' fill='%s'/>",
              LEFT, y, width, bar.getKey().matches("(Mapper|Wrapped).*") ? "#2b6cb0" : "#a0aec0"));
      svg.append(
          format(
              "<text x='%.0f' y='%d'>%,.0f ns</text>\n", LEFT + width + 6, y + 14, bar.getValue()));
      y += 26;
    }
    return svg.append("</svg>\n").toString();
  }

  private static String format(String template, Object... values) {
    return new java.util.Formatter(Locale.ROOT).format(template, values).toString();
  }
}
