import { Icon } from "../shell/Icon";

export function DrawButton({ onClick }: { onClick(): void }) {
  return (
    <button
      type="button"
      class="button small"
      title="Draw which thread read and wrote which element, with the wrong ones marked"
      onClick={onClick}
    >
      <Icon name="cells" />
      Accesses
    </button>
  );
}
