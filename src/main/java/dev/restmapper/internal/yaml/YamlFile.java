package dev.restmapper.internal.yaml;

import static com.google.common.base.Strings.isNullOrEmpty;
import static com.google.common.base.Strings.nullToEmpty;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.restmapper.internal.wire.FileParts;
import dev.restmapper.internal.wire.ReadFailure;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.io.IOException;
import java.io.InputStream;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.ReaderException;
import org.snakeyaml.engine.v2.parser.Parser;

/**
 * Reads the documents of a file, one at a time. JSON is read as the YAML that it is, so it has the
 * same limits and the same errors.
 */
public final class YamlFile {
  /**
   * A document that is not empty.
   *
   * @param number counted from 1, without the empty ones
   * @param json whether it begins as JSON does
   */
  public record Document(int number, Node root, boolean json) {}

  /** The starts of the engine's messages, up to where they begin to quote the file. */
  private static final Pattern SAFE_TO_SHOW =
      Pattern.compile(
          "expected .*?(?=, but )|could not find expected ':'|[a-z ]+ are not allowed here"
              + "|found (unexpected [a-z ]+|unknown escape character|undefined tag handle)");

  private final Consumer<Document> each;
  private final Limits limits = new Limits();
  private int documents;

  private YamlFile(Consumer<Document> each) {
    this.each = each;
  }

  /**
   * Hands over each document in turn, and closes the stream.
   *
   * @throws KubernetesClientException if the text cannot be parsed, or is past a limit
   */
  public static void read(InputStream stream, Consumer<Document> each) {
    try (stream) {
      FileParts parts = FileParts.of(stream);
      // Objects take far more memory than their text, so none is made of a file that is refused.
      new YamlFile(document -> {}).read(parts);
      parts.rewind();
      new YamlFile(each).read(parts);
    } catch (ReadFailure e) {
      throw new KubernetesClientException("Cannot parse the manifest: " + e.getMessage(), e);
    } catch (IOException e) {
      throw new KubernetesClientException("Cannot read the manifest: " + e.getMessage(), e);
    }
  }

  private void read(FileParts parts) throws IOException {
    while (parts.hasNext()) {
      read(parts.next());
    }
  }

  private void read(FileParts.Part part) throws IOException {
    ScannerInput input = inputOf(part);
    Parser parser = input.newParser();
    parse(input, parser::next);
    while (!parse(input, () -> parser.checkEvent(Event.ID.StreamEnd))) {
      Node root = parse(input, () -> nextDocument(parser, input));
      if (!root.isNull()) {
        each.accept(new Document(++documents, root, part.json()));
      }
    }
  }

  private static ScannerInput inputOf(FileParts.Part part) throws IOException {
    ChunkedText text = new ChunkedText();
    part.text().asCharSource(UTF_8).copyTo(text);
    return new ScannerInput(
        part.json() ? Dialect.jsonForEngine(text) : Dialect.yamlForEngine(text),
        text.length(),
        part.firstLine());
  }

  private Node nextDocument(Parser parser, ScannerInput input) {
    Node root = new NodeBuilder(parser, input, limits).document();
    Limits.checkDocumentCount(root.line(), documents + 1);
    return root;
  }

  /** The engine's exceptions quote the file, so none is kept as a cause. */
  private <T> T parse(ScannerInput input, Supplier<T> step) {
    ParseFailure failure;
    try {
      return step.get();
    } catch (ParseFailure e) {
      failure = e;
    } catch (MarkedYamlEngineException e) {
      failure = describe(e, input);
    } catch (ReaderException e) {
      failure = new ParseFailure(input.line(), "a control character has to be escaped");
    } catch (RuntimeException e) {
      failure = new ParseFailure(input.line(), "this is not valid YAML");
    }
    throw new KubernetesClientException(failure.describe("document " + (documents + 1)));
  }

  private static ParseFailure describe(MarkedYamlEngineException e, ScannerInput input) {
    Matcher safe = SAFE_TO_SHOW.matcher(nullToEmpty(e.getProblem()));
    String fault =
        safe.lookingAt()
            ? safe.group()
            : "found a character that may not stand there, such as a tab in the indentation";
    if (!isNullOrEmpty(e.getContext()) && e.getContextMark().isPresent()) {
      fault += ", %s from line %s".formatted(e.getContext(), input.line(e.getContextMark()));
    }
    return new ParseFailure(input.line(e.getProblemMark()), fault);
  }
}
