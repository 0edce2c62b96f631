package dev.restmapper.josdk;

import dev.restmapper.cache.CachedObject;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Converts the objects of an event source, whose class is {@code type}. */
record Conversion<R>(KubernetesSerialization serialization, Class<R> type) {
  private static final Set<String> BOOKKEEPING =
      Set.of("resourceVersion", "generation", "managedFields");

  /**
   * Gives an object to the user's mappers, filters and indexers, without the fields that do not fit
   * the class. So its primary is still found, and only that one's read fails.
   */
  R whatFits(GenericKubernetesResource object) {
    if (type.isInstance(object)) {
      return type.cast(object);
    }
    try {
      return serialization.convertValue(object, type);
    } catch (RuntimeException misfit) {
      return serialization.convertValue(fitting(fieldsOf(object), whole -> whole), type);
    }
  }

  /** Copies the objects that match. One that does not fit the class throws only if it matches. */
  Stream<R> select(List<CachedObject> objects, Predicate<R> predicate) {
    return objects.stream()
        .flatMap(object -> copyUnlessLeftOut(object, predicate))
        .filter(predicate);
  }

  private Stream<R> copyUnlessLeftOut(CachedObject object, Predicate<R> predicate) {
    try {
      return Stream.of(object.as(type));
    } catch (KubernetesClientException misfit) {
      if (predicate.test(whatFits(object.as(GenericKubernetesResource.class)))) {
        throw misfit;
      }
      return Stream.empty();
    }
  }

  /** Tries each field alone, in the document that {@code inDocument} puts around it. */
  private Map<Object, Object> fitting(Map<?, ?> fields, UnaryOperator<Object> inDocument) {
    Map<Object, Object> kept = new LinkedHashMap<>();
    fields.forEach(
        (name, value) -> {
          UnaryOperator<Object> asField = part -> inDocument.apply(Map.of(name, part));
          if (value == null || fits(asField.apply(value))) {
            kept.put(name, value);
          } else if (value instanceof Map<?, ?> inner && fits(asField.apply(Map.of()))) {
            kept.put(name, fitting(inner, asField));
          }
        });
    return kept;
  }

  private boolean fits(Object document) {
    try {
      serialization.convertValue(document, type);
      return true;
    } catch (RuntimeException misfit) {
      return false;
    }
  }

  /** An object's fields, without those that a server changes at each write. */
  Map<?, ?> contentOf(HasMetadata object) {
    Map<?, ?> fields = fieldsOf(object);
    if (fields.get("metadata") instanceof Map<?, ?> metadata) {
      metadata.keySet().removeAll(BOOKKEEPING);
    }
    return fields;
  }

  private Map<?, ?> fieldsOf(HasMetadata object) {
    return serialization.convertValue(object, Map.class);
  }
}
