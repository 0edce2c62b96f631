package dev.restmapper.internal.manifest;

import static com.google.common.base.Strings.nullToEmpty;

import dev.restmapper.internal.yaml.Node;
import dev.restmapper.internal.yaml.ParseFailure;
import dev.restmapper.internal.yaml.YamlFile;
import io.fabric8.kubernetes.api.model.DefaultKubernetesResourceList;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.KubernetesResourceList;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the objects in a file or a list, however deep its lists are nested. */
public final class ManifestItems {
  private static final String API_VERSION = "apiVersion";
  private static final String KIND = "kind";
  private static final String LIST = "List";

  private final KubernetesSerialization serialization;
  private final List<HasMetadata> items = new ArrayList<>();
  private final Faults faults = new Faults();

  private ManifestItems(KubernetesSerialization serialization) {
    this.serialization = serialization;
  }

  /** Parses YAML or JSON, and closes the stream. Only text that cannot be parsed throws here. */
  public static ManifestItems parse(InputStream stream, KubernetesSerialization serialization) {
    ManifestItems found = new ManifestItems(serialization);
    read(stream, document -> found.add(document.root(), nameOf(document), Map.of()));
    return found;
  }

  /** Parses a file that holds just one object, into the class that is registered for its kind. */
  public static HasMetadata parseOne(InputStream stream, KubernetesSerialization serialization) {
    ManifestItems found = new ManifestItems(serialization);
    read(
        stream,
        document -> {
          Node.Mapping root = onlyObject(document);
          if (found.isList(root)) {
            throw notOneObject(root, "it is a list");
          }
          found.add(root, nameOf(document), Map.of());
        });
    return first(found.get());
  }

  /** The same into a given class, so the file need not give its apiVersion and kind. */
  public static <T extends HasMetadata> T parseOne(
      InputStream stream, Class<T> type, KubernetesSerialization serialization) {
    List<T> found = new ArrayList<>();
    read(stream, document -> found.add(Binding.bind(onlyObject(document), type, serialization)));
    return first(found);
  }

  private static Node.Mapping onlyObject(YamlFile.Document document) {
    if (document.number() == 1 && document.root() instanceof Node.Mapping root) {
      return root;
    }
    throw notOneObject(
        document.root(), document.number() == 1 ? "it is something else" : "there is a document 2");
  }

  private static KubernetesClientException notOneObject(Node node, String fault) {
    return new KubernetesClientException(
        "Cannot use the manifest: it has to be one object, but %s (line %s). The client's load and resourceList take several."
            .formatted(fault, node.line()));
  }

  private static <T> T first(List<T> found) {
    if (found.isEmpty()) {
      throw new KubernetesClientException("Cannot use the manifest: it holds no object");
    }
    return found.get(0);
  }

  private static void read(InputStream stream, Consumer<YamlFile.Document> each) {
    YamlFile.read(
        stream,
        document -> {
          try {
            each.accept(document);
          } catch (ParseFailure wrongType) {
            String message = wrongType.describe(nameOf(document));
            // These are the types that callers of the stock client catch for each format.
            throw document.json()
                ? new KubernetesClientException(message)
                : new IllegalArgumentException(message);
          }
        });
  }

  private static String nameOf(YamlFile.Document document) {
    return "document " + document.number();
  }

  /** Takes what a list's context holds: a parsed file, an object or any kind of list. */
  public static ManifestItems of(@Nullable Object given, KubernetesSerialization serialization) {
    if (given instanceof ManifestItems parsed) {
      return parsed;
    }
    ManifestItems found = new ManifestItems(serialization);
    try {
      found.addObjects(given, "the list", Map.of());
    } catch (ParseFailure wrongType) {
      throw new IllegalArgumentException(wrongType.describe("an item"));
    }
    return found;
  }

  /** Returns the objects in order, or throws if anything else was among them. */
  public List<HasMetadata> get() {
    faults.throwIfAny();
    return items;
  }

  /**
   * Adds the objects that a caller has given. fabric8 takes a list of a custom kind for an object.
   */
  private void addObjects(@Nullable Object value, String where, Map<String, String> defaults) {
    if (value instanceof Collection<?> elements) {
      int number = 0;
      for (Object element : elements) {
        addObjects(element, where + ", item " + ++number, defaults);
      }
    } else if (value instanceof DefaultKubernetesResourceList<?> list) {
      addObjects(
          list.getItems(),
          where,
          defaultsOf(nullToEmpty(list.getApiVersion()), nullToEmpty(list.getKind())));
    } else if (value instanceof KubernetesResourceList<?> list) {
      addObjects(list.getItems(), where, Map.of());
    } else if (value instanceof HasMetadata object && isWhole(object, defaults)) {
      items.add(object);
    } else {
      add(Node.of(serialization.convertValue(value, Object.class)), where, defaults);
    }
  }

  private static boolean isWhole(HasMetadata object, Map<String, String> defaults) {
    return !(object instanceof GenericKubernetesResource)
        || FileContent.of(object).isPresent()
        || (object.getKind() == null ? defaults.isEmpty() : !object.getKind().endsWith(LIST));
  }

  /**
   * Adds whatever objects a value holds.
   *
   * @param defaults the apiVersion and kind that the list around it gives to its items
   */
  private void add(Node node, String where, Map<String, String> defaults) {
    if (node instanceof Node.Sequence sequence) {
      int number = 0;
      for (Node element : sequence.elements()) {
        add(element, where + ", item " + ++number, defaults);
      }
    } else if (node instanceof Node.Mapping given) {
      // An alias may share the mapping with an item of another list.
      Node.Mapping mapping = new Node.Mapping(given.line(), new LinkedHashMap<>(given.members()));
      defaults.forEach(
          (field, value) -> {
            if (mapping.text(field).isEmpty()) {
              mapping.members().put(field, Node.of(value));
            }
          });
      addMapping(mapping, where);
    } else if (!node.isNull()) {
      fault(node, where + " is not an object");
    }
  }

  private void addMapping(Node.Mapping mapping, String where) {
    List<String> missing =
        Stream.of(API_VERSION, KIND).filter(field -> mapping.text(field).isEmpty()).toList();
    if (!missing.isEmpty()) {
      String name = nameIn(mapping);
      String named = name.isEmpty() ? where : where + " (\"" + name + "\")";
      fault(mapping, named + " has no " + String.join(" and no ", missing));
      return;
    }
    Class<?> type = classOf(mapping);
    Node listed = mapping.members().getOrDefault("items", Node.of(null));
    if (!isList(mapping)) {
      if (HasMetadata.class.isAssignableFrom(type)) {
        items.add(Binding.bind(mapping, type.asSubclass(HasMetadata.class), serialization));
      } else {
        fault(mapping, where + " is a " + type.getSimpleName() + ", which no server stores");
      }
    } else if (listed.isNull() || listed instanceof Node.Sequence) {
      add(listed, where, defaultsOf(mapping.text(API_VERSION), mapping.text(KIND)));
    } else {
      fault(listed, where + " has items that are not a list");
    }
  }

  private void fault(Node node, String fault) {
    faults.add(node.line() == 0 ? fault : fault + " (line " + node.line() + ")");
  }

  private Class<?> classOf(Node.Mapping mapping) {
    Class<?> registered =
        serialization.getRegisteredKubernetesResource(
            mapping.text(API_VERSION), mapping.text(KIND));
    return registered == null ? GenericKubernetesResource.class : registered;
  }

  /** An object has a name and a list has none, which tells a GuestList from a list of Guests. */
  private boolean isList(Node.Mapping mapping) {
    Class<?> type = classOf(mapping);
    return type == GenericKubernetesResource.class
        ? mapping.text(KIND).endsWith(LIST)
            && nameIn(mapping).isEmpty()
            && mapping.members().containsKey("items")
        : KubernetesResourceList.class.isAssignableFrom(type);
  }

  private static String nameIn(Node.Mapping mapping) {
    return mapping.members().get("metadata") instanceof Node.Mapping meta ? meta.text("name") : "";
  }

  /** A server leaves the apiVersion and kind out of the items of a list such as PodList. */
  private static Map<String, String> defaultsOf(String apiVersion, String listKind) {
    return listKind.endsWith(LIST) && !listKind.equals(LIST)
        ? Map.of(API_VERSION, apiVersion, KIND, listKind.substring(0, listKind.lastIndexOf(LIST)))
        : Map.of();
  }
}
