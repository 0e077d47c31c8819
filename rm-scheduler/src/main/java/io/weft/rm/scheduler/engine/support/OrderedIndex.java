package io.weft.rm.scheduler.engine.support;

import java.util.Comparator;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A sorted set in which every subtree carries a summary of its elements, so that a search skips
 * whole subtrees that cannot match. It is a treap: each operation takes logarithmic time.
 *
 * <p>An element's order must not change while it is in the set. Its summary is taken as it is
 * added.
 */
public final class OrderedIndex<E, S> {
  private static final class Entry<E, S> {
    private final E element;
    private final S own;
    private final long height;
    private S summary;
    private @Nullable Entry<E, S> left;
    private @Nullable Entry<E, S> right;

    Entry(E element, S own, long height) {
      this.element = element;
      this.own = own;
      this.summary = own;
      this.height = height;
    }

    void setChild(boolean onLeft, @Nullable Entry<E, S> child) {
      if (onLeft) {
        left = child;
      } else {
        right = child;
      }
    }
  }

  private final Comparator<? super E> order;
  private final Function<? super E, S> summarize;
  private final BinaryOperator<S> merge;
  private @Nullable Entry<E, S> root;
  private long random;

  public OrderedIndex(
      Comparator<? super E> order, Function<? super E, S> summarize, BinaryOperator<S> merge) {
    this.order = order;
    this.summarize = summarize;
    this.merge = merge;
  }

  public boolean isEmpty() {
    return root == null;
  }

  public S summaryOr(S whenEmpty) {
    return root == null ? whenEmpty : root.summary;
  }

  public void add(E element) {
    // Knuth's linear congruential generator: heights need only be unrelated to the order.
    random = random * 6364136223846793005L + 1442695040888963407L;
    root = add(root, new Entry<>(element, summarize.apply(element), random));
  }

  public void remove(E element) {
    root = remove(root, element);
  }

  /**
   * The first element whose summary matches and that is accepted.
   *
   * @param matches must hold for a merged summary whenever it holds for one of its parts
   */
  public @Nullable E first(Predicate<S> matches, Predicate<? super E> accept) {
    return first(root, matches, accept);
  }

  /** Visits the matching elements in order. The action must not change the set. */
  public void forEach(Predicate<S> matches, Consumer<? super E> action) {
    first(
        root,
        matches,
        element -> {
          action.accept(element);
          return false;
        });
  }

  private @Nullable E first(
      @Nullable Entry<E, S> entry, Predicate<S> matches, Predicate<? super E> accept) {
    if (entry == null || !matches.test(entry.summary)) {
      return null;
    }
    E found = first(entry.left, matches, accept);
    if (found != null) {
      return found;
    }
    if (matches.test(entry.own) && accept.test(entry.element)) {
      return entry.element;
    }
    return first(entry.right, matches, accept);
  }

  private Entry<E, S> add(@Nullable Entry<E, S> top, Entry<E, S> added) {
    if (top == null) {
      return added;
    }
    boolean toLeft = order.compare(added.element, top.element) < 0;
    S before = summaryOf(toLeft ? top.left : top.right);
    Entry<E, S> child = add(toLeft ? top.left : top.right, added);
    if (child.height > top.height) {
      top.setChild(toLeft, toLeft ? child.right : child.left);
      child.setChild(!toLeft, resummarized(top));
      return resummarized(child);
    }
    top.setChild(toLeft, child);
    if (child.summary != before) {
      top.summary = merge.apply(top.summary, added.own);
    }
    return top;
  }

  private @Nullable Entry<E, S> remove(@Nullable Entry<E, S> top, E element) {
    if (top == null) {
      throw new IllegalStateException(element + " is not where its order says");
    }
    if (top.element == element) {
      return join(top.left, top.right);
    }
    boolean toLeft = order.compare(element, top.element) < 0;
    S before = summaryOf(toLeft ? top.left : top.right);
    Entry<E, S> child = remove(toLeft ? top.left : top.right, element);
    top.setChild(toLeft, child);
    return summaryOf(child) == before ? top : resummarized(top);
  }

  /** Merging mostly returns an operand, so a change seldom reaches far up the tree. */
  private @Nullable S summaryOf(@Nullable Entry<E, S> entry) {
    return entry == null ? null : entry.summary;
  }

  private @Nullable Entry<E, S> join(@Nullable Entry<E, S> left, @Nullable Entry<E, S> right) {
    if (left == null || right == null) {
      return left == null ? right : left;
    }
    if (left.height > right.height) {
      left.right = join(left.right, right);
      return resummarized(left);
    }
    right.left = join(left, right.left);
    return resummarized(right);
  }

  private Entry<E, S> resummarized(Entry<E, S> entry) {
    S summary = entry.left == null ? entry.own : merge.apply(entry.left.summary, entry.own);
    entry.summary = entry.right == null ? summary : merge.apply(summary, entry.right.summary);
    return entry;
  }
}
