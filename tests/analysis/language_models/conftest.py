import pytest

PROSE = (
    "The ferry leaves at noon, and we will walk down to the harbour before the rain comes. "
    "My aunt thinks that the neighbours will come by later. They drive home, and we go to bed."
)
SIZES = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 48}


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    """The folder of a model of a real family, with random weights and a small byte-level tokenizer."""
    import torch
    import transformers
    from tokenizers import ByteLevelBPETokenizer, processors

    def tiny_model(family, *, masked=False, adds_start=False, limit=256, **config):
        special = {"bos_token": "<s>", "pad_token": "<pad>", "eos_token": "</s>", "mask_token": "<mask>"}
        pieces = ByteLevelBPETokenizer()
        pieces.train_from_iterator([PROSE], 500, 1, False, list(special.values()))
        pieces.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0), add_prefix_space=False)
        if not masked:
            text = "<s> $A" if adds_start else "$A"
            pieces.post_processor = processors.TemplateProcessing(single=text, special_tokens=[("<s>", 0)])
        folder = tmp_path_factory.mktemp(family)
        pieces.save(str(folder / "tokenizer.json"))
        tokenizer = transformers.PreTrainedTokenizerFast(
            tokenizer_file=str(folder / "tokenizer.json"), model_max_length=limit, **special
        )
        tokenizer.save_pretrained(folder)
        settings = transformers.AutoConfig.for_model(
            family, vocab_size=len(tokenizer), pad_token_id=1, initializer_range=0.3, **SIZES | config
        )
        torch.manual_seed(1)
        loader = transformers.AutoModelForMaskedLM if masked else transformers.AutoModelForCausalLM
        loader.from_config(settings).save_pretrained(folder)
        return folder

    return tiny_model
