package io.weft.rm.scheduler.policy;

import io.weft.common.resources.Resources;
import io.weft.common.resources.Sizes;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.TreeSet;

/** Single resources out of a vector, and how to say them. */
public final class Amounts {

  private Amounts() {}

  /** Memory, vcores, and the other resources that the vector has some of. */
  public static List<String> names(Resources resources) {
    List<String> names = new ArrayList<>(List.of(Resources.MEMORY, Resources.VCORES));
    names.addAll(new TreeSet<>(resources.others().keySet()));
    return names;
  }

  /** A resource of which there is too little room. The rarer ones are named first. */
  public static Optional<String> lacking(Resources need, Resources room) {
    List<String> names = names(need);
    List<String> rareFirst = new ArrayList<>(names.subList(2, names.size()));
    rareFirst.addAll(names.subList(0, 2));
    return rareFirst.stream().filter(name -> need.get(name) > room.get(name)).findFirst();
  }

  /** Such as "1.5 GiB", "1 vcore" or "2 GPUs". */
  public static String describe(String resource, long amount) {
    return switch (resource) {
      case Resources.MEMORY -> Sizes.ofMebibytes(amount);
      case Resources.VCORES -> count(amount, "vcore");
      case Resources.GPU -> count(amount, "GPU");
      default -> amount + " " + resource;
    };
  }

  public static String describe(String resource, Resources resources) {
    return describe(resource, resources.get(resource));
  }

  /** Such as "48 of 64 GiB". */
  public static String describePart(String resource, Resources part, Resources whole) {
    String first = describe(resource, part);
    String second = describe(resource, whole);
    String unit = second.substring(second.indexOf(' '));
    boolean sameUnit = first.endsWith(unit) || !resource.equals(Resources.MEMORY);
    return (sameUnit ? first.substring(0, first.indexOf(' ')) : first) + " of " + second;
  }

  /** Such as "1 node" or "3 nodes". */
  public static String count(long amount, String noun) {
    return amount + " " + noun + (amount == 1 ? "" : "s");
  }
}
