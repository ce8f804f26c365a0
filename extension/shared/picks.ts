// An element that the user has pointed at for a report.

export interface Picked {
  /** The key under which its document keeps the element. */
  key: string;
  /** Its tag and name, such as `button "Pay"`. */
  label: string;
  /** Unique within its document or shadow root. */
  selector: string;
  /** Its document's address. */
  url: string;
  /** Its frame's origin, and those of the frames around it. */
  sites: string[];
}

/** What the picker leaves in the extension's world of a document. */
export interface PickerWorld {
  tabwirePick(): Promise<Picked | 'cancelled' | 'stopped'>;
  tabwireStopPicking?(): void;
  tabwirePickerEvents?: AbortController;
  tabwirePicked?: Map<string, WeakRef<Element>>;
}
