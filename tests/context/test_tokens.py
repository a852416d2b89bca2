"""The estimate of a text's tokens, against the counts of a real tokenizer."""

import base64
import hashlib
import uuid

import pytest
from helpers import EXAMPLES, PROJECT, RECORD, missing, write_case
from samples import EXPECTED, sample

from zero_memory.context.pack import estimate_tokens

# Its vocabulary is small and English, so later tokenizers mostly need fewer tokens.
TOKENIZER = "openai-community/gpt2"
DIGESTS = [hashlib.sha256(bytes([number])).digest() for number in range(4)]
SENTENCES = {
    "English": "The cart is emptied when a payment fails, because the session expires too early.",
    "German": "Die Zahlungsbestätigung schlägt fehl, weil die Datenbankverbindung zu früh endet.",
    "Spanish": "El carrito se vacía cuando falla el pago, porque la sesión caduca muy pronto.",
    "Dutch": "Het winkelwagentje wordt geleegd als de betaling mislukt, want de sessie verloopt.",
    "Finnish": "Ostoskori tyhjenee maksun epäonnistuessa, koska istunto vanhenee liian aikaisin.",
    "Indonesian": "Keranjang dikosongkan ketika pembayaran gagal, karena sesinya berakhir.",
    "Polish": "Koszyk jest opróżniany, gdy płatność się nie powiedzie, bo sesja szybko wygasa.",
    "Turkish": "Ödeme başarısız olduğunda sepet boşaltılıyor, çünkü oturum çok erken sona eriyor.",
    "Vietnamese": "Giỏ hàng bị xóa khi thanh toán thất bại, vì phiên làm việc hết hạn quá sớm.",
    "Russian": "Корзина очищается при неудачной оплате, потому что сессия истекает слишком рано.",
    "Greek": "Το καλάθι αδειάζει όταν αποτυγχάνει η πληρωμή, επειδή η συνεδρία λήγει νωρίς.",
    "Arabic": "يتم إفراغ السلة عند فشل الدفع، لأن الجلسة تنتهي في وقت مبكر جدا.",
    "Hebrew": "העגלה מתרוקנת כאשר התשלום נכשל, כי תוקף ההתחברות פג מוקדם מדי.",
    "Hindi": "भुगतान विफल होने पर कार्ट खाली हो जाता है, क्योंकि सत्र जल्दी समाप्त हो जाता है।",
    "Tamil": "பணம் செலுத்தத் தவறினால் கூடை காலியாகிறது, ஏனெனில் அமர்வு விரைவில் முடிகிறது.",
    "Thai": "ตะกร้าสินค้าถูกล้างเมื่อการชำระเงินล้มเหลว เพราะเซสชันหมดอายุเร็วเกินไป",
    "Chinese": "支付失败时购物车会被清空，因为会话过早过期。我们把购物车改为保存在数据库里。",
    "Japanese": "セッションの期限が早く切れるため、支払いに失敗するとカートが空になります。",
    "Korean": "세션이 너무 일찍 만료되어 결제에 실패하면 장바구니가 비워집니다.",
    "emoji": "Deployed 🚀🎉 and the checks pass ✅, but the cache 🔥 is slow 🐢 → see 👩‍💻",
    "hashes": " ".join(digest.hex() for digest in DIGESTS[:2]),
    "ids": " ".join(str(uuid.UUID(bytes=digest[:16])) for digest in DIGESTS),
    "base64": base64.b64encode(b"".join(DIGESTS[:3])).decode(),
}
FILES = {
    "records": sorted(EXAMPLES.glob(f"*/{RECORD}")),
    "prose": [PROJECT / "LICENSE"],
    "code": [PROJECT / "examples" / "demo.sh", PROJECT / "zero_memory" / "errors.py"],
}
TEXTS = (
    SENTENCES
    | {kind: "".join(path.read_text("utf-8") for path in paths) for kind, paths in FILES.items()}
    | {name: sample(name) for name in EXPECTED if name.endswith(".log")}
)
# The least that the estimate may be, as a share of the count. GPT-2 spells out Korean, Tamil and
# Chinese byte by byte, which no model that reads them does.
LEAST = dict.fromkeys(SENTENCES, 0.9) | {"Korean": 0.6, "Tamil": 0.6, "Chinese": 0.8}


@pytest.fixture(scope="module")
def count():
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    try:
        file = hf_hub_download(TOKENIZER, "tokenizer.json")
    except Exception as error:
        missing(f"The tokenizer of {TOKENIZER} ({error})")
    tokenizer = Tokenizer.from_file(file).compile()
    return lambda text: len(tokenizer.encode(text).ids)


@pytest.mark.parametrize("kind", TEXTS)
def test_the_estimate_is_not_low(count, kind):
    text = " ".join(TEXTS[kind].split())  # as a pack quotes it
    assert estimate_tokens(text) >= count(text) * LEAST.get(kind, 0.95)


@pytest.mark.parametrize("kind", [*SENTENCES, *FILES])
def test_the_estimate_wastes_no_more_than_a_third_of_a_budget(count, kind):
    text = " ".join(TEXTS[kind].split())
    assert estimate_tokens(text) <= count(text) * 1.5


@pytest.mark.parametrize("budget", [120, 400, 800])
def test_a_pack_of_the_examples_keeps_its_budget(count, examples, memory, budget):
    assert budget / 2 < count(memory.context(budget=budget).markdown) <= budget


@pytest.mark.parametrize("kind", ["German", "Indonesian", "Russian", "Japanese", "base64"])
def test_a_full_pack_of_other_text_keeps_its_budget(count, store, memory, kind):
    for number in range(30):
        write_case(store, f"d{number}", f"---\ntype: decision\n---\n# {number}\n\n{TEXTS[kind]}")
    pack = memory.context(budget=500)
    assert pack.omitted
    assert count(pack.markdown) <= 500
