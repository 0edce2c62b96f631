package dev.restmapper.internal.manifest;

import static com.google.common.base.Strings.nullToEmpty;

import com.google.common.collect.Iterables;
import dev.restmapper.internal.text.Text;
import dev.restmapper.internal.yaml.Node;
import dev.restmapper.internal.yaml.ParseFailure;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes an object of a class from what a file says. */
final class Binding {
  private static final String PATH_BEGINS = "(through reference chain: ";

  /** A step of the path in Jackson's message: a class, and then a name or an index. */
  private static final Pattern STEP = Pattern.compile("([\\w.$]++)\\[(?:\"(.*?)\"|(\\d{1,9}))]");

  private Binding() {}

  /**
   * Returns the object, which then has its {@link FileContent}.
   *
   * @throws ParseFailure if a value does not fit its field
   */
  static <T extends HasMetadata> T bind(
      Node.Mapping document, Class<T> type, KubernetesSerialization serialization) {
    Map<String, @Nullable Object> inFile = FieldType.of(type).read(document);
    T item;
    try {
      item = serialization.convertValue(inFile, type);
    } catch (RuntimeException e) {
      throw misfit(document, type, nullToEmpty(e.getMessage()));
    }
    Map<?, ?> inClass = serialization.convertValue(item, Map.class);
    // The class decides the URL, and these two have to agree with that.
    Stream.of("apiVersion", "kind")
        .filter(inClass::containsKey)
        .forEach(name -> inFile.put(name, inClass.get(name)));
    FileContent.remember(item, inFile, inClass);
    return item;
  }

  /** Jackson's message quotes the value, so only the path is taken from it, to find the line. */
  private static ParseFailure misfit(Node.Mapping document, Class<?> type, String message) {
    Node node = document;
    String field = "";
    int path = message.lastIndexOf(PATH_BEGINS);
    Matcher step = STEP.matcher(path < 0 ? "" : message.substring(path));
    while (step.find()) {
      Node next = child(node, step.group(2), step.group(3));
      if (next != null) {
        node = next;
        boolean declared = step.group(2) != null && !step.group(1).startsWith("java.");
        field = declared ? " of the field " + Text.oneLine(step.group(2)) : field;
      }
    }
    return new ParseFailure(
        node.line(), "the class %s cannot take a value%s".formatted(type.getSimpleName(), field));
  }

  private static @Nullable Node child(Node parent, @Nullable String name, @Nullable String index) {
    if (parent instanceof Node.Sequence sequence && index != null) {
      return Iterables.get(sequence.elements(), Integer.parseInt(index), null);
    }
    return parent instanceof Node.Mapping mapping ? mapping.members().get(name) : null;
  }
}
