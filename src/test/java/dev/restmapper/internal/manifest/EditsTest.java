package dev.restmapper.internal.manifest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.restmapper.support.Recordings;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** In each row, the class has dropped the members that are called x. */
class EditsTest {
  private static Object yaml(String text) {
    return Recordings.JSON.unmarshal("value: " + text, Map.class).get("value");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {a: 1, x: 1} | {a: 2} | {a: 2, x: 1}
          {a: 1, x: 1} | {b: null} | {b: null, x: 1}
          {a: 1, x: 1} | {a: 1, x: 2} | {a: 1, x: 2}
          {a: {b: 1, x: 1}} | {} | {}
          [{a: 1, x: 1}, {a: 2, x: 2}] | [{a: 2}, {a: 1}] | [{a: 2, x: 2}, {a: 1, x: 1}]
          [{a: 1, x: 1}, {a: 1, x: 2}] | [{a: 1}, {a: 1}, 3] | [{a: 1, x: 1}, {a: 1, x: 2}, 3]
          [{name: a, x: 1}, {name: b, x: 2}] | [{name: b, c: 1}] | [{name: b, c: 1, x: 2}]
          [{name: a, c: 1, x: 1}] | [{name: b, c: 1}] | [{name: b, c: 1, x: 1}]
          [{name: a, c: 1, x: 1}] | [{name: b, c: 2}] | [{name: b, c: 2}]
          [{a: 1, b: 1, x: 1}] | [{a: 3}, {a: 1, b: 2}] | [{a: 3}, {a: 1, b: 2, x: 1}]
          [{a: 1, x: 1}] | [{a: 2}] | [{a: 2, x: 1}]
          [{a: 1, x: 1}] | [{a: 2}, {a: 3}] | [{a: 2}, {a: 3}]
          """)
  void whatWasDroppedStaysWithItsOwner(String original, String after, String expected) {
    Object before = yaml(original.replaceAll(", x: \\d", ""));
    assertThat(Edits.replay(yaml(original), before, yaml(after))).isEqualTo(yaml(expected));
  }
}
