import { gather, type Row } from '../meeting';
import type { Word } from '../values/word';
import { ELEMENT_BITS, elementOf } from './elements';
import { elementsIn, type Fragment } from './fragments';

/** A line, and a position in it. */
export type Place = readonly [number, number];

/** A matrix as it lies in the registers of a warp. */
export class SpreadMatrix {
  /** The element and lane that hold each place, line by line. */
  private readonly homes: (readonly [number, number])[] = [];
  private readonly elements: Row[] = [];
  private readonly gathered = new Map<string, Word>();

  constructor(
    private readonly fragment: Fragment,
    private readonly registers: readonly Row[],
  ) {
    for (let i = 0; i < 32 * elementsIn(fragment); i++)
      this.homes[this.indexOf(fragment.place(i & 31, i >> 5))] = [i >> 5, i & 31];
  }

  /** The values in four places, as `elementOf` gives them. */
  at(places: readonly Place[]): Word {
    const indices = places.map((place) => this.indexOf(place));
    const key = indices.join();
    if (!this.gathered.has(key)) {
      const homes = indices.map((index) => this.homes[index]);
      this.gathered.set(key, gather(homes.map(([element, lane]) => [this.element(element), lane])));
    }
    return this.gathered.get(key)!;
  }

  private indexOf([line, position]: Place): number {
    return line * this.fragment.length + position;
  }

  private element(index: number): Row {
    const { type } = this.fragment;
    const bit = index * ELEMENT_BITS[type];
    return (this.elements[index] ??= this.registers[bit >> 5].map((word) => elementOf(word, bit & 31, type)));
  }
}
