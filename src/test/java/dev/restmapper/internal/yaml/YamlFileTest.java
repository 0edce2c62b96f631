package dev.restmapper.internal.yaml;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.fail;

import com.google.common.collect.Maps;
import com.google.common.io.ByteSource;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The tests run on a heap of 256 MiB, which is the one that the limits are for. */
class YamlFileTest {
  private static List<String> read(String text) {
    List<String> documents = new ArrayList<>();
    YamlFile.read(stream(text), document -> documents.add(show(document.root())));
    return documents;
  }

  private static InputStream stream(String text) {
    return new ByteArrayInputStream(text.getBytes(UTF_8));
  }

  private static String show(Node node) {
    if (node instanceof Node.Mapping mapping) {
      return Maps.transformValues(mapping.members(), YamlFileTest::show).toString();
    }
    return node instanceof Node.Sequence sequence
        ? sequence.elements().stream().map(YamlFileTest::show).toList().toString()
        : String.valueOf(((Node.Scalar) node).value());
  }

  /** kubectl 1.34 gave each of these results. */
  static Stream<Arguments> readings() {
    return Stream.of(
        Arguments.of("{a: 2, <<: {a: 1}}", "{a=1}"),
        Arguments.of("{<<: {a: 2}, <<: {a: 1}}", "{a=1}"),
        Arguments.of("{<<: [{a: 1}, {a: 2, b: 3}]}", "{a=1, b=3}"),
        Arguments.of("{\"<<\": {a: 1}}", "{<<={a=1}}"),
        Arguments.of("a: [b:, c::, 'd:]', http://e:]", "{a=[b:, c::, d:], http://e:]}"),
        Arguments.of("a: {b:, \"c\":, 'd':}", "{a={b:=null, c=null, d=null}}"),
        Arguments.of("a: &a [&a 1, *a]\nb: *a", "{a=[1, 1], b=1}"),
        Arguments.of("a: |+\n  b\n  ", "{a=b\n\n}"),
        Arguments.of("a: |\r\n  b\r\n  c\u0085  d\u2028  e\r\n", "{a=b\nc\nd\u2028e\n}"),
        Arguments.of("a: b \u2028\nc: 'd \u2029 e'", "{a=b, c=d\u2029e}"),
        Arguments.of("a: \"\\uFDD0-\uFDD1\\uFDD2\uFDD3\\'\"", "{a=\uFDD0-\uFDD1\uFDD2\uFDD3'}"),
        Arguments.of(
            "{\"a\"\n: \"\\\"\", \"%s\": 2}".formatted("k".repeat(1100)),
            "{a=\", %s=2}".formatted("k".repeat(1100))),
        Arguments.of("a: 1\n---\n\uFEFFa: 2", "{a=1} {a=2}"),
        Arguments.of(
            "\t{\"a\":\t\"\u0080\u0085\"}\n\t{\"a\": 1.0}\n---\na: 3",
            "{a=\u0080\u0085} {a=1} {a=3}"));
  }

  @ParameterizedTest
  @MethodSource("readings")
  void itReadsAsKubectlDoes(String text, String expected) {
    assertThat(String.join(" ", read(text))).isEqualTo(expected);
  }

  @Test
  void aCharacterAcrossTheEndOfABufferIsWhole() {
    for (String start : List.of("", "a")) {
      String value = start + "😀".repeat(70_000);
      assertThat(read("a: " + value)).containsExactly("{a=" + value + "}");
      assertThat(read("[\"" + value + "\"]")).containsExactly("[" + value + "]");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          a: hunter2: b | mapping values are not allowed here
          a: "hunter2 | found unexpected end of stream, while scanning a quoted scalar from line 4
          a: [hunter2} | expected ',' or ']'
          a: "\\hunter2" | found unknown escape character
          a: "\\Uhunter2x" | expected escape sequence
          a: "\\UFFFFFFFF hunter2" | valid YAML
          a: @hunter2 | found a character that may not stand there
          a: !hunter2!b c | found undefined tag handle
          a: *hunter2 | an alias has no anchor
          a: &hunter2 [*hunter2] | is inside the value that it names
          a: hunter2\1b | a control character
          a: !!int hunter2 | not of the type that its tag gives
          a: !!binary hunter2/ | not the base64 of UTF-8 text
          <<: hunter2 | the merge key
          a: {{ hunter2 }} | a key is null, a list or an object
          """)
  void anErrorHasItsPlaceAndNoContent(String line, String cause) {
    for (String first : List.of("a: 1\n---\nb: 1\n", "{\n}\nb: 1\n")) {
      assertThatThrownBy(() -> read(first + line))
          .isExactlyInstanceOf(KubernetesClientException.class)
          .hasMessageContainingAll("document 2", "line 4", cause)
          .hasMessageNotContaining("unter")
          .hasNoCause();
    }
  }

  /** Streams a start and then a piece many times, so that the test itself needs no memory. */
  private static ByteSource repeated(String start, String piece, int times) {
    ByteSource thousand = ByteSource.wrap(piece.repeat(1000).getBytes(UTF_8));
    return ByteSource.concat(
        ByteSource.wrap(start.getBytes(UTF_8)),
        ByteSource.concat(Collections.nCopies(times / 1000, thousand)));
  }

  private static String laughs(String first, int levels) {
    return IntStream.range(0, levels)
        .mapToObj(i -> "a%s: &a%s [%s]\n".formatted(i + 1, i + 1, ("*a" + i + ",").repeat(9)))
        .collect(joining("", "---\na0: &a0 " + first + "\n", ""));
  }

  private static ByteSource anchors(int count) {
    Iterable<ByteSource> pieces =
        () ->
            IntStream.range(0, count)
                .mapToObj(i -> ByteSource.wrap(("- &a" + i + " {} # 😀\n").getBytes(UTF_8)))
                .iterator();
    return ByteSource.concat(pieces);
  }

  static Stream<Arguments> filesPastALimit() {
    String ladder =
        IntStream.range(0, 300)
            .mapToObj(i -> "a%s: &a%s [*a%s]\n".formatted(i + 1, i + 1, i))
            .collect(joining("", "a0: &a0 1\n", ""));
    return Stream.of(
        Arguments.of("size limit of 32 MiB", repeated("", "# note\n", Integer.MAX_VALUE)),
        Arguments.of("size limit of 32 MiB", repeated("", "😀", Integer.MAX_VALUE)),
        Arguments.of("more documents", repeated("", "{}", 8_000_000)),
        Arguments.of(
            "the document has more keys and values",
            repeated("# 😀\n", "- key: value\n", 2_400_000)),
        Arguments.of(
            "the document has more keys and values", repeated("", "- key: 😀😀\n", 2_000_000)),
        Arguments.of("the document has more keys and values", repeated("[", "{},", 8_000_000)),
        Arguments.of("levels deep", repeated("", "[", 16_000_000)),
        Arguments.of("levels deep", repeated("", "- ", 1_000_000)),
        Arguments.of("levels deep", repeated(ladder, "", 0)),
        Arguments.of(
            "the document has more keys and values", repeated("[\"😀\",", "\"a\",", 8_000_000)),
        Arguments.of(
            "the document has more keys and values", repeated("a: [😀,", "-,", 16_000_000)),
        Arguments.of("more anchors", anchors(1_500_000)),
        Arguments.of("a value or a comment", repeated("a: ", "x", 30_000_000)),
        Arguments.of("a value or a comment", repeated("a: |\n 😀\n", " some text\n", 3_000_000)),
        Arguments.of("a value or a comment", repeated("[\"😀", " \u007F", 15_000_000)),
        Arguments.of("aliases expand to more keys and values", repeated(laughs("{}", 12), "", 0)),
        Arguments.of("aliases expand to more keys and values", repeated("", laughs("{}", 4), 1000)),
        Arguments.of(
            "aliases expand to more characters", repeated(laughs("x".repeat(100_000), 3), "", 0)));
  }

  @ParameterizedTest(name = "{index}: {0}")
  @MethodSource("filesPastALimit")
  void aFilePastALimitIsRefused(String cause, ByteSource file) {
    // The caller would make objects of the earlier documents, and so fill the heap.
    assertThatThrownBy(() -> YamlFile.read(file.openStream(), document -> fail("Got a document")))
        .isInstanceOf(KubernetesClientException.class)
        .hasMessageContaining(cause);
  }

  @Test
  void aFileJustWithinTheLimitsIsRead() {
    assertThat(read("[".repeat(200) + "]".repeat(200))).hasSize(1);
    assertThat(read("a: " + "x".repeat(3_999_000)).get(0)).hasSize(3_999_004);
    assertThat(read(laughs("x", 5)).get(0)).hasSizeGreaterThan(200_000);
  }
}
