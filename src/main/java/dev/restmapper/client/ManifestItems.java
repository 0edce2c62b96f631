package dev.restmapper.client;

import static com.google.common.base.Strings.nullToEmpty;

import com.google.common.base.Throwables;
import dev.restmapper.internal.wire.FileParts;
import io.fabric8.kubernetes.api.model.DefaultKubernetesResourceList;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.KubernetesList;
import io.fabric8.kubernetes.api.model.KubernetesResource;
import io.fabric8.kubernetes.api.model.KubernetesResourceList;
import io.fabric8.kubernetes.api.model.runtime.RawExtension;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the objects in a file or a list, however deep its lists are nested.
 *
 * <p>fabric8 does all the parsing, but it is asked for plain maps first and for classes only then.
 * Left to itself it loses the documents' numbers, and takes a list of a custom kind for an object.
 */
final class ManifestItems {
  private static final String API_VERSION = "apiVersion";
  private static final String KIND = "kind";
  private static final String LIST = "List";

  private final KubernetesSerialization serialization;
  private final List<HasMetadata> items = new ArrayList<>();
  private final Faults faults = new Faults();
  private int documents;

  private ManifestItems(KubernetesSerialization serialization) {
    this.serialization = serialization;
  }

  /** Parses YAML or JSON, and closes the stream. Only text that cannot be parsed throws here. */
  static ManifestItems parse(InputStream stream, KubernetesSerialization serialization) {
    ManifestItems found = new ManifestItems(serialization);
    try (InputStream in = new BufferedInputStream(stream)) {
      for (FileParts.Part part : FileParts.of(in)) {
        found.addDocuments(part);
      }
    } catch (CharacterCodingException e) {
      throw new KubernetesClientException("Cannot parse the manifest: it is not UTF-8 text", e);
    } catch (IOException e) {
      throw new KubernetesClientException("Cannot read the manifest: " + e.getMessage(), e);
    }
    return found;
  }

  /** Takes what a list's context holds: a parsed file, an object or any kind of list. */
  static ManifestItems of(@Nullable Object given, KubernetesSerialization serialization) {
    if (given instanceof ManifestItems parsed) {
      return parsed;
    }
    ManifestItems found = new ManifestItems(serialization);
    found.add(given, "the list", Map.of());
    return found;
  }

  /** Returns the objects in order, or throws if anything else was among them. */
  List<HasMetadata> get() {
    faults.throwIfAny();
    return items;
  }

  private void addDocuments(FileParts.Part part) throws IOException {
    // For several documents fabric8 returns a List, whatever type it was asked for.
    Class<?> anyValue = RawExtension.class;
    Object parsed;
    try {
      parsed = serialization.unmarshal(part.text().openStream(), anyValue);
    } catch (KubernetesClientException e) {
      throw new KubernetesClientException(
          "Cannot parse document %s of the manifest as JSON: %s"
              .formatted(documents + 1, Throwables.getRootCause(e).getMessage()),
          e);
    }
    for (Object document : parsed instanceof List<?> all ? all : Collections.singleton(parsed)) {
      try {
        add(document, "document " + ++documents, Map.of());
      } catch (IllegalArgumentException wrongType) {
        String message =
            "Cannot parse document %s of the manifest: %s"
                .formatted(documents, wrongType.getMessage());
        // These are the types that callers of the stock client catch for each format.
        throw part.json()
            ? new KubernetesClientException(message, wrongType)
            : new IllegalArgumentException(message, wrongType);
      }
    }
  }

  /**
   * Adds whatever objects a value holds.
   *
   * @param defaults the apiVersion and kind that the list around it gives to its items
   */
  private void add(@Nullable Object value, String where, Map<String, String> defaults) {
    if (value instanceof RawExtension raw) {
      add(raw.getValue(), where, defaults);
    } else if (value instanceof Collection<?> elements) {
      int number = 0;
      for (Object element : elements) {
        add(element, where + ", item " + ++number, defaults);
      }
    } else if (value instanceof KubernetesResourceList<?> list) {
      add(list.getItems(), where, defaultsOf(list));
    } else if (value instanceof GenericKubernetesResource generic
        && (generic.getKind() == null ? !defaults.isEmpty() : generic.getKind().endsWith(LIST))) {
      addFields(serialization.convertValue(generic, Map.class), where, defaults);
    } else if (value instanceof HasMetadata object) {
      items.add(object);
    } else if (value instanceof Map<?, ?> fields) {
      addFields(fields, where, defaults);
    } else if (value instanceof KubernetesResource) {
      faults.add(where + " is a " + value.getClass().getSimpleName() + ", which no server stores");
    } else if (value != null) {
      faults.add(where + " is not an object");
    }
  }

  private void addFields(Map<?, ?> given, String where, Map<String, String> defaults) {
    Map<Object, Object> fields = new LinkedHashMap<>(given);
    defaults.forEach(fields::putIfAbsent);
    String name = fields.get("metadata") instanceof Map<?, ?> meta ? text(meta, "name") : "";
    List<String> missing =
        Stream.of(API_VERSION, KIND).filter(field -> text(fields, field).isEmpty()).toList();
    if (!missing.isEmpty()) {
      String named = name.isEmpty() ? where : where + " (\"" + name + "\")";
      faults.add(named + " has no " + String.join(" and no ", missing));
    } else if (!isPlainList(fields, name)) {
      addConverted(serialization.convertValue(fields, KubernetesResource.class), where);
    } else if (fields.get("items") == null || fields.get("items") instanceof List) {
      add(fields.get("items"), where, defaultsOf(text(fields, API_VERSION), text(fields, KIND)));
    } else {
      faults.add(where + " has items that are not a list");
    }
  }

  private void addConverted(KubernetesResource converted, String where) {
    if (converted instanceof HasMetadata object) {
      items.add(object);
    } else {
      add(converted, where, Map.of());
    }
  }

  /**
   * Whether it is a list whose items have no class of their own. An object has a name and a list
   * has none, which tells a kind that is called GuestList from a list of Guests.
   */
  private boolean isPlainList(Map<?, ?> fields, String name) {
    String kind = text(fields, KIND);
    Class<?> type = serialization.getRegisteredKubernetesResource(text(fields, API_VERSION), kind);
    return type == null
        ? kind.endsWith(LIST) && name.isEmpty() && fields.containsKey("items")
        : type == KubernetesList.class;
  }

  private static Map<String, String> defaultsOf(KubernetesResourceList<?> list) {
    return list instanceof DefaultKubernetesResourceList<?> typed
        ? defaultsOf(nullToEmpty(typed.getApiVersion()), nullToEmpty(typed.getKind()))
        : Map.of();
  }

  /** A server leaves the apiVersion and kind out of the items of a list such as PodList. */
  private static Map<String, String> defaultsOf(String apiVersion, String listKind) {
    return listKind.endsWith(LIST) && !listKind.equals(LIST)
        ? Map.of(API_VERSION, apiVersion, KIND, listKind.substring(0, listKind.lastIndexOf(LIST)))
        : Map.of();
  }

  private static String text(Map<?, ?> fields, String field) {
    return fields.get(field) instanceof String text ? text : "";
  }
}
