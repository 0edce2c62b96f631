package dev.restmapper.bench;

import com.google.common.collect.ImmutableList;
import com.google.common.math.Quantiles;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * Compares two things by measuring them in turn, many times. A host whose speed drifts slows both
 * halves of a pair alike, so the ratios hold where the times do not.
 */
final class Pairs {
  static final ImmutableList<String> HEADER =
      ImmutableList.of(
          "| Measured against | Medians | Ratio: median (10th to 90th percentile) |",
          "|---|---|---|");

  /** Takes one sample, in nanoseconds for each operation. */
  interface Sample {
    double take() throws Exception;
  }

  /** Repeats an operation. Each has a loop of its own, so that the JIT can inline the operation. */
  interface Loop {
    void run(int times) throws Exception;
  }

  private Pairs() {}

  static Sample timed(int times, Loop loop) {
    return () -> {
      long start = System.nanoTime();
      loop.run(times);
      return (double) (System.nanoTime() - start) / times;
    };
  }

  /** Returns a row of the table. The first {@code warmUps} pairs are thrown away. */
  static String compare(String what, int warmUps, int pairs, Sample subject, Sample floor)
      throws Exception {
    List<Double> subjects = new ArrayList<>();
    List<Double> floors = new ArrayList<>();
    List<Double> ratios = new ArrayList<>();
    for (int i = -warmUps; i < pairs; i++) {
      boolean subjectFirst = i % 2 == 0;
      double first = (subjectFirst ? subject : floor).take();
      double second = (subjectFirst ? floor : subject).take();
      if (i >= 0) {
        subjects.add(subjectFirst ? first : second);
        floors.add(subjectFirst ? second : first);
        ratios.add(subjectFirst ? first / second : second / first);
      }
    }
    var spread = Quantiles.percentiles().indexes(10, 50, 90).compute(ratios);
    String row =
        String.format(
            Locale.ROOT,
            spread.get(50) < 0.1
                ? "| %s | %s, %s | %.5f (%.5f to %.5f) |"
                : "| %s | %s, %s | %.2f (%.2f to %.2f) |",
            what,
            median(subjects),
            median(floors),
            spread.get(50),
            spread.get(10),
            spread.get(90));
    System.err.println(row);
    return row;
  }

  private static String median(List<Double> nanos) {
    double median = Quantiles.median().compute(nanos);
    return median < 1e5
        ? String.format(Locale.ROOT, "%.0f ns", median)
        : String.format(Locale.ROOT, median < 1e6 ? "%.2f ms" : "%.1f ms", median / 1e6);
  }
}
