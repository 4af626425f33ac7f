if exists("b:current_syntax")
  finish
endif
let b:current_syntax = "conll"

syntax match conllOutside /\s\@1<=O\S\@!/
syntax match conllTag /\S\@1<![BIESLUM][-_]\S\+/
" A row whose token is # ends in a tag, and is no comment.
syntax match conllComment /^#\%([^=]*\s\%(O\|[BIESLUM][-_]\S\+\)\s*$\)\@!.*\|^-DOCSTART-.*/

highlight default link conllOutside Comment
highlight default link conllTag Type
highlight default link conllComment Comment
