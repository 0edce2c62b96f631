package dev.restmapper.apply;

import static com.google.common.base.Strings.emptyToNull;
import static java.lang.Math.max;
import static java.lang.Math.min;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Strings;
import dev.restmapper.internal.text.Text;
import dev.restmapper.mapping.GroupVersionKind;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What happened to each object of an {@link ApplySet}, or would in a plan. It is immutable. */
public final class ApplyResult {
  /** A longer cell pushes the rest of its own row along, and widens no other. */
  private static final int MAX_COLUMN_WIDTH = 64;

  private final List<Item> items;

  ApplyResult(List<Item> items) {
    this.items = List.copyOf(items);
  }

  /** {@return the items in the given order, and then what was pruned, kept or could not be} */
  public List<Item> items() {
    return items;
  }

  /** Returns a table with a row for each item. */
  @Override
  public String toString() {
    List<List<String>> rows = new ArrayList<>();
    rows.add(List.of("ACTION", "KIND", "NAMESPACE", "NAME", "NOTE"));
    items.forEach(item -> rows.add(item.cells()));
    int[] widths = new int[rows.get(0).size()];
    for (List<String> row : rows) {
      Arrays.setAll(widths, i -> max(widths[i], min(MAX_COLUMN_WIDTH, row.get(i).length())));
    }
    return rows.stream()
        .map(
            row ->
                IntStream.range(0, widths.length)
                    .mapToObj(i -> Strings.padEnd(row.get(i), widths[i], ' '))
                    .collect(joining("   "))
                    .stripTrailing())
        .collect(joining("\n"));
  }

  /** What happened to an object. */
  public enum Action {
    /** It did not exist. */
    CREATED,
    /** Its content has changed, or it has joined the set. */
    CHANGED,
    /** Its content is as before, though the server may have raised its resourceVersion. */
    UNCHANGED,
    /** It is no longer in the set, and was deleted. Its finalizers may still hold it. */
    PRUNED,
    /** It is a Namespace or a CRD that is no longer in the set, and was left as it is. */
    KEPT,
    /** It could not be applied or pruned, or its kind could not be listed. */
    FAILED
  }

  /** One object. An item with an empty name stands for a kind that could not be listed. */
  public static final class Item {
    private final ObjectRef ref;
    private final String version;
    private final Action action;
    private final @Nullable Stored object;
    private final List<String> warnings;
    private final String reason;

    Item(
        ObjectRef ref,
        String version,
        Action action,
        @Nullable Stored object,
        List<String> warnings,
        String reason) {
      this.ref = ref;
      this.version = version;
      this.action = action;
      this.object = object;
      this.warnings = warnings;
      this.reason = reason;
    }

    static Item failed(ObjectRef ref, String version, String reason) {
      return new Item(ref, version, Action.FAILED, null, List.of(), reason);
    }

    /** {@return its kind; the version is empty for a kind that could not be listed} */
    public GroupVersionKind gvk() {
      return new GroupVersionKind(ref.kind().group(), version, ref.kind().kind());
    }

    /** {@return its namespace, or null if it has none} */
    public @Nullable String namespace() {
      return emptyToNull(ref.namespace());
    }

    /** {@return its name} */
    public String name() {
      return ref.name();
    }

    /** {@return what happened to it} */
    public Action action() {
      return action;
    }

    /**
     * {@return a copy of the object as the server last gave it; empty if the server refused it, or
     * a plan could not have it checked}
     */
    public Optional<GenericKubernetesResource> object() {
      return Optional.ofNullable(object).map(Stored::toResource);
    }

    /** {@return the server's warnings about the write, such as that its API is deprecated} */
    public List<String> warnings() {
      return warnings;
    }

    /** {@return why it has failed, was kept, or could not be checked in a plan} */
    public Optional<String> reason() {
      return Optional.ofNullable(emptyToNull(reason));
    }

    /** Returns one line, with the action, the object, the reason and the warnings. */
    @Override
    public String toString() {
      return action + " " + ref + (note().isEmpty() ? "" : ": " + note());
    }

    @Nullable Stored stored() {
      return object;
    }

    ObjectRef ref() {
      return ref;
    }

    private List<String> cells() {
      return List.of(
          action.name(),
          Text.oneLine(ref.kind()),
          Text.oneLine(ref.namespace()),
          Text.oneLine(ref.name()),
          note());
    }

    private String note() {
      return Stream.concat(
              reason().stream(), warnings.stream().map(text -> "Warning: " + Text.oneLine(text)))
          .collect(joining(" "));
    }
  }
}
